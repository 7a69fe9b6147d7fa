"""A recording's fine spectrogram, ten seconds at a time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from weaksound.audio.waveforms import Audio, stream_waveform
from weaksound.core.clips import Array
from weaksound.detector.timing.rules import TimingRules
from weaksound.features.mel.extractor import Mel
from weaksound.features.modulation.background import gaps_in

BANDS = 64


class Passage(NamedTuple):
    """Frame ``i`` is centred ``(first + i) * hop`` seconds into the recording."""

    levels: Array
    """(frames, bands) natural logarithms of the magnitudes, over their mean."""
    first: int
    core: slice
    """The frames that it stands for. The others are context, and belong to its neighbours."""
    hop: float
    is_gap: Array | None = None
    """Which frames are digital silence, and so no background."""
    rules: TimingRules = TimingRules()
    """Those of its spectrogram."""

    @property
    def times(self) -> Array:
        """The middle of each frame, in seconds."""
        return np.asarray((self.first + np.arange(len(self.levels))) * self.hop)

    def count_in_core(self, seconds: Array) -> int:
        """Return how many of some times lie in the core."""
        frames = (seconds / self.hop).round() - self.first
        return int(((frames >= self.core.start) & (frames < self.core.stop)).sum())

    def within(self, start: float, end: float) -> "Passage | None":
        """Return it with its core narrowed to some seconds, or None if nothing is left."""
        low, high = np.searchsorted(self.times, [start, end]).clip(self.core.start, self.core.stop)
        return self._replace(core=slice(int(low), int(high))) if high > low else None


class Spectrogram(NamedTuple):
    """The settings of the fine spectrogram."""

    sample_rate: int
    fmax: float
    hop_seconds: float
    rules: TimingRules = TimingRules()

    def passages(
        self, audio: Audio, is_wanted: Callable[[float, float], bool]
    ) -> Iterator[Passage]:
        """Yield those passages of whose core, from one time to another, `is_wanted` is true."""
        mel, rules = self._mel(), self.rules
        hop = mel.hop / self.sample_rate
        core, margin = round(rules.core_seconds / hop), round(rules.margin_seconds / hop)
        blocks = stream_waveform(audio, self.sample_rate)
        # `held` are the samples from the frame `first` on, and `start` is the next core's frame.
        held, first, start = np.zeros(0, np.float32), 0, 0
        while True:
            needed = (start + core + margin - first) * mel.hop
            while len(held) < needed and (block := next(blocks, None)) is not None:
                held = np.concatenate([held, block])
            if len(held) <= (start - first) * mel.hop:
                return
            if is_wanted(start * hop, (start + core) * hop):
                levels = _levels(magnitudes := mel(held[:needed]), rules.faintest)
                is_gap = None if rules.zeros_are_background else gaps_in(magnitudes[None], 0)[0]
                in_core = slice(start - first, min(start - first + core, len(levels)))
                yield Passage(levels, first, in_core, hop, is_gap, rules)
            start += core
            held, first = held[(start - margin - first) * mel.hop :], start - margin

    def _mel(self) -> Mel:
        rules = self.rules
        frame = min(rules.hops_per_frame * self.hop_seconds, rules.most_frame_seconds)
        frame = max(frame, rules.least_frame_samples / (2 * self.fmax))
        return Mel(
            sample_rate=self.sample_rate,
            bands=BANDS,
            fmin=rules.lowest_share * self.fmax,
            fmax=self.fmax,
            frame_ms=1000 * frame,
            hop_ms=1000 * self.hop_seconds,
        )


def _levels(magnitudes: Array, faintest: float) -> Array:
    mean = max(float(magnitudes.mean()), 1e-30)
    return np.asarray(np.log(magnitudes / np.float32(mean) + np.float32(faintest)))
