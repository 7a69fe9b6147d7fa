"""A recording's fine spectrogram, ten seconds at a time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from weaksound.audio.waveforms import Audio, stream_waveform
from weaksound.core.clips import Array
from weaksound.features.mel.extractor import Mel
from weaksound.features.modulation.background import gaps_in

BANDS = 64
_CORE_SECONDS, _MARGIN_SECONDS = 10, 3
_LOWEST_SHARE = 1 / 400
"""Of the highest frequency: where the lowest band begins."""
_LEAST_FRAME_SAMPLES, _MOST_FRAME_SECONDS = 256, 0.064
_FLOOR = 1e-3
"""Of the passage's mean magnitude. What is fainter counts as this."""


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
    zeros_are_background: bool = False
    """Only released models ask for that."""

    def passages(
        self, audio: Audio, is_wanted: Callable[[float, float], bool]
    ) -> Iterator[Passage]:
        """Yield those passages of whose core, from one time to another, `is_wanted` is true."""
        mel = self._mel()
        hop = mel.hop / self.sample_rate
        core, margin = round(_CORE_SECONDS / hop), round(_MARGIN_SECONDS / hop)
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
                levels = _levels(magnitudes := mel(held[:needed]))
                is_gap = None if self.zeros_are_background else gaps_in(magnitudes[None], 0)[0]
                in_core = slice(start - first, min(start - first + core, len(levels)))
                yield Passage(levels, first, in_core, hop, is_gap)
            start += core
            held, first = held[(start - margin - first) * mel.hop :], start - margin

    def _mel(self) -> Mel:
        frame = max(
            min(4 * self.hop_seconds, _MOST_FRAME_SECONDS), _LEAST_FRAME_SAMPLES / (2 * self.fmax)
        )
        return Mel(
            sample_rate=self.sample_rate,
            bands=BANDS,
            fmin=_LOWEST_SHARE * self.fmax,
            fmax=self.fmax,
            frame_ms=1000 * frame,
            hop_ms=1000 * self.hop_seconds,
        )


def _levels(magnitudes: Array) -> Array:
    mean = max(float(magnitudes.mean()), 1e-30)
    return np.asarray(np.log(magnitudes / np.float32(mean) + np.float32(_FLOOR)))
