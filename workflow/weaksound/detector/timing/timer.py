"""Finding the exact times of a recording's sounds, by what a model has stored about its classes."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from weaksound.audio.waveforms import Audio
from weaksound.core.candidates import Candidates, runs_of
from weaksound.core.clips import Array
from weaksound.detector.timing.passages import Passage, Spectrogram
from weaksound.detector.timing.pieces import Collector
from weaksound.detector.timing.rules import TimingRules
from weaksound.detector.timing.segmenting import Segmenter
from weaksound.detector.timing.sharpening import sharpened
from weaksound.detector.timing.steps import Steps

if TYPE_CHECKING:
    from weaksound.detector.timing.network import TimingNetwork


class Method(IntEnum):
    """Where a class's times come from."""

    STEPS = 0
    SHARPENING = 1
    NETWORK = 2


@dataclass(frozen=True)
class Timer:
    """Each array has a row per class."""

    spectrogram: Spectrogram
    methods: Array
    profiles: Array
    segmenters: Array
    """The fields of a `Segmenter`."""
    network: dict[str, Array]
    """Its weights; none if no class uses it."""

    def arrays(self) -> dict[str, Array]:
        """Return what a model file stores."""
        rate, fmax, hop, rules = self.spectrogram
        values = {name: getattr(self, name) for name in ("methods", "profiles", "segmenters")}
        values |= {f"rules.{name}": value for name, value in rules._asdict().items()}
        values["spectrogram"] = rate, fmax, hop
        return {name: np.array(value) for name, value in values.items()} | self.network

    @classmethod
    def stored(cls, arrays: dict[str, Array]) -> "Timer":
        """Undo `arrays`."""
        rate, fmax, hop = arrays["spectrogram"].tolist()
        rules = TimingRules(*(arrays[f"rules.{name}"].item() for name in TimingRules._fields))
        network = {name: values for name, values in arrays.items() if name.startswith("network.")}
        by_class = arrays["methods"], arrays["profiles"], arrays["segmenters"]
        return cls(Spectrogram(round(rate), fmax, hop, rules), *by_class, network)

    def candidates(self, audio: Audio, steps: Steps, thresholds: Array) -> Candidates:
        """Return at least those sounds that reach their class's threshold.

        The audio is read only if a class needs it, and analysed only where one does.
        """
        return self.candidates_at_each(audio, steps, thresholds[None])[0]

    def candidates_at_each(self, audio: Audio, steps: Steps, thresholds: Array) -> list[Candidates]:
        """Return the `candidates` for each row of `thresholds`, from one pass over the audio."""

        def is_wanted(start: float, end: float) -> bool:
            return steps.covers(start, end) and bool(
                self.network or self._floors(steps, thresholds.min(axis=0), start, end)
            )

        searches = [(Collector(), levels) for levels in thresholds]
        if is_wanted(steps.start, steps.end):
            for whole in self.spectrogram.passages(audio, is_wanted):
                if passage := whole.within(steps.start, steps.end):
                    chances = self.chances(passage)
                    for collector, levels in searches:
                        self.collect(collector, passage, chances, steps, levels)
        return [self.finished(collector, steps, levels) for collector, levels in searches]

    def chances(self, passage: Passage) -> Array:
        """Return what the network makes of a passage; nothing if there is no network."""
        return self._network.chances(passage) if self.network else np.zeros(0)

    def collect(
        self,
        collector: Collector,
        passage: Passage,
        chances: Array,
        steps: Steps,
        thresholds: Array,
    ) -> None:
        """Add the sounds of one passage, in which the network has found these `chances`."""
        start, end = passage.times[[passage.core.start, passage.core.stop - 1]]
        floors = self._floors(steps, thresholds, start, end)
        pieces = list(sharpened(passage, steps, self.profiles, floors)) if floors else []
        for column in np.flatnonzero(self.methods == Method.NETWORK).tolist():
            pieces += Segmenter(*self.segmenters[column]).pieces(passage, chances, steps, column)
        collector.add(passage, pieces)

    def finished(self, collector: Collector, steps: Steps, thresholds: Array) -> Candidates:
        """Return what was collected, and the runs of steps that nothing has given finer times."""
        found = collector.candidates()
        rows, margin = found.rows().tolist(), self.spectrogram.rules.reach_seconds
        reaches = steps.scores.max(axis=0) >= thresholds
        for column in np.flatnonzero(reaches & (self.methods != Method.NETWORK)).tolist():
            scores, threshold = steps.scores[:, column], thresholds[column]
            sounds = found.take((found.columns == column) & (found.scores >= threshold))
            for start, end in runs_of(scores >= threshold):
                onset, offset = steps.grid.onsets(np.array([start, end]))
                # A class's sounds do not overlap, so only the last to begin can reach into the run.
                last = np.searchsorted(sounds.onsets, offset + margin) - 1
                if last < 0 or sounds.offsets[last] < onset - margin:
                    rows.append([onset, offset, column, scores[start:end].max()])
        found = Candidates.of(rows)
        onsets, offsets = (times.clip(steps.start, steps.end) for times in found[:2])
        return found._replace(onsets=onsets, offsets=offsets)

    def _floors(
        self, steps: Steps, thresholds: Array, start: float, end: float
    ) -> dict[int, float]:
        """Return the classes to sharpen between two times, each with its floor."""
        rules = self.spectrogram.rules
        peaks = steps.peaks(start - rules.reach_seconds, end + rules.reach_seconds)
        columns = np.flatnonzero((peaks >= thresholds) & (self.methods == Method.SHARPENING))
        return {
            column: thresholds[column] * rules.share_of_threshold for column in columns.tolist()
        }

    @cached_property
    def _network(self) -> "TimingNetwork":
        from weaksound.detector.timing.network import TimingNetwork  # late, since it imports torch

        return TimingNetwork.stored(self.network)
