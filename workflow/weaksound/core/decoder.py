"""From raw scores to events with times."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from weaksound.clips import Array
from weaksound.core.errors import InputError
from weaksound.core.grid import Grid
from weaksound.core.section import suggest

DEFAULT_GAP_SECONDS = 0.2
_LONGEST_DIP_SECONDS = 0.2
"""An event goes on across a shorter dip, even if what follows never reaches the threshold."""

PerClass: TypeAlias = float | Mapping[str, float]
"""One value for every class, or values for the classes that are named."""


class Event(NamedTuple):
    """A sound of one class, in seconds."""

    onset: float
    offset: float
    label: str


class Detection(NamedTuple):
    """An event, and the highest score in it."""

    event: Event
    score: float


@dataclass(frozen=True)
class Decoder:
    """The settings that turn scores into events. Each array has a value per class.

    An event peaks at its class's threshold or above, and lasts while it stays above half of that.
    """

    classes: list[str]
    thresholds: Array
    gaps: Array
    """Events of one class that are fewer seconds apart than this are joined."""
    least_durations: Array
    """Events that last fewer seconds than this, once they are joined, are dropped."""
    unproven: Array
    """Whether held-out recordings showed no skill in the class. It then gives no events."""

    @classmethod
    def of(
        cls, classes: Sequence[str], thresholds: Array, unproven: Array | None = None
    ) -> "Decoder":
        """Return a decoder with the default gap, and no least duration."""
        count = len(classes)
        return cls(
            list(classes),
            thresholds,
            gaps=np.full(count, DEFAULT_GAP_SECONDS),
            least_durations=np.zeros(count),
            unproven=np.zeros(count, bool) if unproven is None else unproven,
        )

    @property
    def unproven_classes(self) -> list[str]:
        """The names of the classes that give no events."""
        return [self.classes[column] for column in np.flatnonzero(self.unproven)]

    def overridden(
        self,
        *,
        threshold: PerClass | None = None,
        gap: PerClass | None = None,
        min_duration: PerClass | None = None,
    ) -> "Decoder":
        """Return a copy with a user's settings. A class that is given a threshold gives events."""
        thresholds = self._by_column("threshold", threshold)
        return replace(
            self,
            thresholds=_with(self.thresholds, thresholds),
            gaps=_with(self.gaps, self._by_column("gap", gap)),
            least_durations=_with(
                self.least_durations, self._by_column("min_duration", min_duration)
            ),
            unproven=_with(self.unproven, dict.fromkeys(thresholds, False)),
        )

    def detections(self, steps: Array, grid: Grid, seconds: float) -> list[Detection]:
        """Return the events in the (steps, classes) scores of a recording, by onset."""
        found = []
        has_events = (steps.max(axis=0) >= self.thresholds) & ~self.unproven
        for column in np.flatnonzero(has_events).tolist():
            starts, ends, peaks = self._spans(steps[:, column], column, grid.step)
            onsets = grid.onsets(starts).clip(0, seconds).tolist()
            offsets = grid.onsets(ends).clip(0, seconds).tolist()
            for onset, offset, peak in zip(onsets, offsets, peaks.tolist(), strict=True):
                event = Event(round(onset, 3), round(offset, 3), self.classes[column])
                duration = round(event.offset - event.onset, 3)
                if duration > 0 and duration >= self.least_durations[column]:
                    found.append(Detection(event, peak))
        return sorted(found)

    def events(self, steps: Array, grid: Grid, seconds: float) -> list[Event]:
        """Return the events of `detections`, without their scores."""
        return [detection.event for detection in self.detections(steps, grid, seconds)]

    def _spans(self, scores: Array, column: int, step: float) -> tuple[Array, Array, Array]:
        """Return the first step, the step after the last, and the peak of a class's events."""
        threshold, gap = self.thresholds[column], self.gaps[column]
        edges = np.flatnonzero(np.diff(scores > threshold / 2, prepend=False, append=False))
        starts, ends = edges[::2], edges[1::2]
        peaks = np.maximum.reduceat(scores, starts)

        dips = (starts[1:] - ends[:-1]) * step
        starts, ends, peaks = _joined(starts, ends, peaks, dips < min(gap, _LONGEST_DIP_SECONDS))
        is_event = peaks >= threshold
        starts, ends, peaks = starts[is_event], ends[is_event], peaks[is_event]

        # Rounded, so that three steps of 0.1 s are not closer than a gap of 0.3 s.
        pauses = ((starts[1:] - ends[:-1]) * step).round(9)
        return _joined(starts, ends, peaks, pauses < gap)

    def _by_column(self, setting: str, values: PerClass | None) -> dict[int, float]:
        if values is None:
            return {}
        if not isinstance(values, Mapping):
            return dict.fromkeys(range(len(self.classes)), values)
        for name in values:
            if name not in self.classes:
                raise InputError(
                    f"{setting}: the model has no class '{name}'; {suggest(name, self.classes)}"
                )
        return {self.classes.index(name): value for name, value in values.items()}


def _with(values: Array, changes: Mapping[int, float]) -> Array:
    return np.array([changes.get(column, value) for column, value in enumerate(values)])


def _joined(
    starts: Array, ends: Array, peaks: Array, joins_next: Array
) -> tuple[Array, Array, Array]:
    """Join each span to the next one where `joins_next` says so."""
    if not joins_next.any():
        return starts, ends, peaks
    firsts = np.flatnonzero(np.append(True, ~joins_next))
    return starts[firsts], np.maximum.reduceat(ends, firsts), np.maximum.reduceat(peaks, firsts)
