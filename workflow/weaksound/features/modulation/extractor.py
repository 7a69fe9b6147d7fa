"""A row every 0.32 s, that sums up the second around it. docs/models.md explains the design."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.ndimage import correlate1d

from weaksound.clips import Array
from weaksound.core.pieces import in_pieces
from weaksound.features.extractor import Extractor
from weaksound.features.mel.extractor import Mel
from weaksound.features.modulation import background, filters
from weaksound.features.modulation.filters import BANDS, FRAMES

_FRAME_MS, _HOP_MS = 20, 10
_LEAST_FRAME_SAMPLES = 256
_LOWEST_SHARE = 1 / 400
_DEEPEST = -0.7
# Audio is cut at fixed places, so that features do not depend on how it was decoded.
_AUDIO_STEPS = 64
_PIECE_STEPS = 256
_REACH_STEPS = 2 * background.REACH + filters.REACH + 1


class Modulation(Extractor):
    """Means and maxima of `filters.responses` above the background, and of the spectrum.

    No gain changes them. A silent step has a row of zeros.
    """

    units = "mean, then maximum, of each channel"

    def __init__(self, *, sample_rate: int, fmax: float) -> None:
        self._mel = Mel(
            sample_rate=sample_rate,
            bands=BANDS,
            fmin=_LOWEST_SHARE * fmax,
            fmax=fmax,
            frame_ms=max(_FRAME_MS, 1000 * _LEAST_FRAME_SAMPLES / (2 * fmax)),
            hop_ms=_HOP_MS,
        )
        self.sample_rate, self.hop = sample_rate, FRAMES * self._mel.hop
        self.reach = (_REACH_STEPS + _AUDIO_STEPS) * self.hop
        self.frequencies = np.full(self(np.zeros(1, np.float32)).shape[1], np.nan)

    def __call__(self, waveform: Array) -> Array:
        """Return a row for each step that has begun."""
        return np.concatenate(list(self.stream([waveform])))

    def stream(self, blocks: Iterable[Array]) -> Iterator[Array]:
        """Yield the rows. Only the cheap second stage needs margins."""
        steps = in_pieces(
            self._steps, blocks, size=_AUDIO_STEPS * self.hop, reach=0, stride=self.hop
        )
        return in_pieces(self._summaries, steps, size=_PIECE_STEPS, reach=_REACH_STEPS)

    def further_channels(self, waveform: Array, steps: int) -> Array:
        """Return (steps, 2, channels): the mean and maximum of whatever a subclass adds."""
        return np.zeros((steps, 2, 0), np.float32)

    def _steps(self, waveform: Array) -> Array:
        """Return each step's mel magnitudes, and then its further channels, in one row."""
        steps = math.ceil(len(waveform) / self.hop)
        # A frame that overhangs the audio hears a click there.
        overhang, mel = math.ceil(self._mel.frame / 2 / self._mel.hop), self._mel(waveform)
        if len(whole := mel[overhang:-overhang]):
            mel = np.pad(whole, ((overhang, FRAMES + overhang), (0, 0)), "reflect")
        else:
            mel = np.zeros((steps * FRAMES, BANDS), np.float32)
        parts = mel[: steps * FRAMES], self.further_channels(waveform, steps)
        return np.hstack([part.reshape(steps, part.size // steps) for part in parts])

    def _summaries(self, steps: Array) -> Array:
        mel, further = np.split(steps, [FRAMES * BANDS], axis=1)
        levels, steady, silent = background.levels_and_background(mel.reshape(-1, FRAMES, BANDS))
        # The spectrum keeps what never pauses, and so never stands out.
        spectrum = np.maximum(levels - steady.mean(axis=2, keepdims=True), _DEEPEST)
        channels = [*filters.responses(np.maximum(levels - steady, 0)), spectrum]
        further_means, further_maxima = np.split(further, 2, axis=1)
        means = np.hstack([*(part.mean(axis=1) for part in channels), further_means])
        maxima = np.hstack([*(part.max(axis=1) for part in channels), further_maxima])
        padded = np.pad(maxima, ((1, 1), (0, 0)), "edge")
        rows = np.hstack(
            [
                correlate1d(means, [0.25, 0.5, 0.25], axis=0, mode="nearest"),
                np.maximum(np.maximum(padded[:-2], padded[2:]), maxima),
            ]
        )
        rows[silent] = 0
        return rows
