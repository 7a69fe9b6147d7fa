"""A row every 0.32 s, that sums up the second around it. docs/models.md explains the design."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from weaksound.core.clips import Array
from weaksound.core.grid import Grid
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
_FILTERED_STEPS = 64
"""Few enough for the filters' responses to stay in the cache."""
_BANDS_AT_ONCE = 16
_BACKGROUND_REACH, _FILTER_REACH = 2 * background.REACH, filters.REACH + 1
_STEP = np.dtype(
    [("levels", np.float32, (FRAMES, BANDS)), ("steady", np.float32, (1, BANDS)), ("silent", bool)],
    align=True,
)


class Modulation(Extractor):
    """Means and maxima of `filters.responses` above the background, and of the spectrum.

    No gain changes them. A silent step has a row of zeros. Digital silence is no background, or
    all of a sound between zeros would stand out; only released models ask to have it as one.
    """

    units = "mean, then maximum, of each channel"

    def __init__(
        self, *, sample_rate: int, fmax: float, zeros_are_background: bool = False
    ) -> None:
        self._mel = Mel(
            sample_rate=sample_rate,
            bands=BANDS,
            fmin=_LOWEST_SHARE * fmax,
            fmax=fmax,
            frame_ms=max(_FRAME_MS, 1000 * _LEAST_FRAME_SAMPLES / (2 * fmax)),
            hop_ms=_HOP_MS,
            bands_at_once=_BANDS_AT_ONCE,
        )
        self._zeros_are_background = zeros_are_background
        self.sample_rate, self.hop = sample_rate, FRAMES * self._mel.hop
        self.reach = (_BACKGROUND_REACH + _FILTER_REACH + _AUDIO_STEPS) * self.hop
        self.frequencies = np.full(self(np.zeros(1, np.float32)).shape[1], np.nan)

    @property
    def grid(self) -> Grid:
        """When each row lies: it sums up its own step, and one on either side."""
        step = self.hop / self.sample_rate
        return Grid.centred(step, 3 * step)

    def __call__(self, waveform: Array) -> Array:
        """Return a row for each step that has begun."""
        return np.concatenate(list(self.stream([waveform])))

    def stream(self, blocks: Iterable[Array]) -> Iterator[Array]:
        """Yield the rows. Only the cheap middle stage needs wide margins."""
        magnitudes = in_pieces(
            self._magnitudes, blocks, size=_AUDIO_STEPS * self.hop, reach=0, stride=self.hop
        )
        levels = in_pieces(self._levels, magnitudes, size=_PIECE_STEPS, reach=_BACKGROUND_REACH)
        return in_pieces(_summaries, levels, size=_FILTERED_STEPS, reach=_FILTER_REACH)

    def _magnitudes(self, waveform: Array) -> Array:
        """Return (steps, FRAMES, BANDS) mel magnitudes."""
        steps = math.ceil(len(waveform) / self.hop)
        if not waveform[:1].any() and not waveform.any():  # as most of a triggered recording is
            return np.zeros((steps, FRAMES, BANDS), np.float32)
        # A frame that overhangs the audio hears a click there.
        overhang, mel = math.ceil(self._mel.frame / 2 / self._mel.hop), self._mel(waveform)
        if len(whole := mel[overhang:-overhang]):
            mel = np.pad(whole, ((overhang, FRAMES + overhang), (0, 0)), "reflect")
        else:
            mel = np.zeros((steps * FRAMES, BANDS), np.float32)
        return mel[: steps * FRAMES].reshape(steps, FRAMES, BANDS)

    def _levels(self, magnitudes: Array) -> Array:
        """Return a record for each step, with the fields of `background.levels_and_background`."""
        is_gap = background.gaps_in(magnitudes, math.ceil(self._mel.frame / self._mel.hop))
        is_gap &= not self._zeros_are_background
        steps = np.empty(len(magnitudes), _STEP)
        fields = background.levels_and_background(magnitudes, is_gap)
        steps["levels"], steps["steady"], steps["silent"] = fields
        return steps


def _summaries(steps: Array) -> Array:
    if len(steps) > 1 and steps["silent"].all():
        return _summaries(steps[:1]).repeat(len(steps), axis=0)
    levels, steady = steps["levels"], steps["steady"]
    # The spectrum keeps what never pauses, and so never stands out.
    spectrum = np.maximum(levels - steady.mean(axis=2, keepdims=True), _DEEPEST)
    channels = [*filters.responses(np.maximum(levels - steady, 0)), spectrum]
    means = [channel.mean(axis=1) for channel in channels]
    maxima = [channel.max(axis=1) for channel in channels]
    rows = with_neighbouring_steps(np.hstack([*means, *maxima]))
    rows[steps["silent"]] = 0
    return rows


def with_neighbouring_steps(rows: Array) -> Array:
    """Widen each step's means, and then its maxima, to take in the step on either side."""
    means, maxima = np.hsplit(np.concatenate([rows[:1], rows, rows[-1:]]), 2)
    return np.hstack(
        [
            (means[:-2] + means[2:]) / 4 + means[1:-1] / 2,
            np.maximum(np.maximum(maxima[:-2], maxima[2:]), maxima[1:-1]),
        ]
    )
