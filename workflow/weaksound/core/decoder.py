"""From raw scores to events with times."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from weaksound.core.candidates import Candidates, runs_of
from weaksound.core.clips import Array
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

    A model with timing offers candidates, whose times are settled. Of any other model's steps, an
    event peaks at its class's threshold or above, and lasts while it stays above half of that.
    """

    classes: list[str]
    thresholds: Array
    gaps: Array
    """Events of one class that are fewer seconds apart than this are joined."""
    least_durations: Array
    """Events that last fewer seconds than this, once they are joined, are dropped."""
    unproven: Array
    """Whether the class gives no events, as one without skill did in a model of version 2."""
    doubtful: Array
    """Whether held-out recordings showed no skill in the class. It gives only its surest events."""

    @classmethod
    def of(cls, classes: Sequence[str], thresholds: Array) -> "Decoder":
        """Return a decoder with the default gap, and no least duration."""
        count = len(classes)
        return cls(
            list(classes),
            thresholds,
            gaps=np.full(count, DEFAULT_GAP_SECONDS),
            least_durations=np.zeros(count),
            unproven=np.zeros(count, bool),
            doubtful=np.zeros(count, bool),
        )

    @property
    def unproven_classes(self) -> list[str]:
        """The names of the classes that give no events."""
        return [self.classes[column] for column in np.flatnonzero(self.unproven)]

    @property
    def doubtful_classes(self) -> list[str]:
        """The names of the classes that give only their surest events."""
        return [self.classes[column] for column in np.flatnonzero(self.doubtful)]

    @property
    def warnings(self) -> list[str]:
        """What a reader of its events must know about the classes that showed no skill."""
        kinds = (
            ("No events of", self.unproven_classes),
            ("Only the surest events of", self.doubtful_classes),
        )
        return [
            f"{what} {', '.join(names)}: the model showed no skill there on held-out recordings. "
            "Add tags or verdicts, or set a threshold."
            for what, names in kinds
            if names
        ]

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

    def among(self, candidates: Candidates) -> list[Detection]:
        """Return the `chosen` candidates with their classes' names, by onset."""
        return sorted(
            Detection(Event(onset, offset, self.classes[int(column)]), score)
            for onset, offset, column, score in self.chosen(candidates).rows().tolist()
        )

    def chosen(self, candidates: Candidates) -> Candidates:
        """Keep those that reach their threshold, join the close ones, and drop the short ones."""
        columns = candidates.columns
        kept = candidates.take(
            (candidates.scores >= self.thresholds[columns]) & ~self.unproven[columns]
        )
        onsets, offsets, columns, scores = kept.take(np.argsort(kept.columns, kind="stable"))
        # Rounded, so that three steps of 0.1 s are not closer than a gap of 0.3 s.
        is_close = (onsets[1:] - offsets[:-1]).round(9) < self.gaps[columns[1:]]
        firsts = np.flatnonzero(np.append(True, ~is_close | (columns[1:] != columns[:-1])))
        if len(firsts) < len(onsets):
            onsets, columns = onsets[firsts], columns[firsts]
            offsets, scores = (np.maximum.reduceat(values, firsts) for values in (offsets, scores))
        onsets, offsets = (
            np.array([round(time, 3) for time in times.tolist()]) for times in (onsets, offsets)
        )
        durations = (offsets - onsets).round(3)
        is_event = (durations > 0) & (durations >= self.least_durations[columns])
        return Candidates(onsets, offsets, columns, scores).take(is_event)

    def candidates_in(self, steps: Array, grid: Grid, start: float, end: float) -> Candidates:
        """Return the runs of (steps, classes) scores that stay above half of their threshold."""
        rows = [np.zeros((0, 4))]
        for column in np.flatnonzero(steps.max(axis=0) >= self.thresholds):
            scores = steps[:, column]
            starts, ends = runs_of(scores > self.thresholds[column] / 2).T
            if not len(starts):  # a threshold of 0, and no score above it
                continue
            peaks = np.maximum.reduceat(scores, starts)
            dips = (starts[1:] - ends[:-1]) * grid.step
            firsts = np.flatnonzero(
                np.append(True, dips >= min(self.gaps[column], _LONGEST_DIP_SECONDS))
            )
            ends, peaks = (np.maximum.reduceat(values, firsts) for values in (ends, peaks))
            onsets, offsets = (
                grid.onsets(indices).clip(start, end) for indices in (starts[firsts], ends)
            )
            rows.append(np.column_stack([onsets, offsets, np.full(len(peaks), column), peaks]))
        return Candidates.of(np.vstack(rows))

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
