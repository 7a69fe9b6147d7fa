"""Gabor filters on a spectrogram: ripples along frequency, that stand, rise or fall in time."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from weaksound.core.clips import Array

BANDS, FRAMES = 96, 32
"""A step has this many frames."""
REACH = 1
"""Steps, to either side, that the filters look at."""
# Each ripple's period, and the spacing of its filters, in bands.
_RIPPLES = ((3, 2), (6, 4), (12, 6), (24, 12))
# Each beat's period, and the spacing of its filters, in frames.
_BEATS = ((2.6, 2), (5, 2), (10, 4), (20, 8), (40, 8))
_SWEEPS = _BEATS[1:4]
_FINEST, _FINEST_POOLED = BANDS // 2, 3


def _gabors(size: int, centres: Array, width: float, period: float | None = None) -> Array:
    """Return (size, centres) Gaussian windows; with a `period`, times a wave and of zero mean."""
    distance = np.arange(size)[:, None] - centres
    windows = np.exp(-0.5 * (distance / width) ** 2)
    windows[windows < 1e-6] = 0  # denormals are slow
    windows /= windows.sum(axis=0)
    if period is None:
        return windows.astype(np.float32)
    waves = windows * np.exp(2j * np.pi * distance / period)
    return np.asarray(waves - windows * waves.sum(axis=0), np.complex64)


def _along_bands(spacing: int, width: float, period: float | None = None) -> Array:
    return _gabors(BANDS, np.arange(spacing / 2 - 0.5, BANDS, spacing), width, period)


_FINE_BANDS, _COARSE_BANDS = _along_bands(2, 1), _along_bands(4, 2)
_RIPPLE_FILTERS = np.hstack([_along_bands(gap, 0.4 * period, period) for period, gap in _RIPPLES])


class _OverTime:
    """Filters along time, as one real product over just the frames that they reach."""

    def __init__(self, spacing: int, width: float, period: float | None = None) -> None:
        centres = REACH * FRAMES + np.arange(spacing // 2, FRAMES, spacing)
        filters = _gabors((2 * REACH + 1) * FRAMES, centres, width, period).T
        reached = np.flatnonzero(filters.any(axis=0))
        self._frames = slice(reached[0], reached[-1] + 1)
        both = filters if period is None else np.vstack([filters.real, filters.imag])
        self._filters = np.ascontiguousarray(both[:, self._frames])

    def __call__(self, wide: Array) -> Array:
        """Filter what `_with_neighbours` returns. A wave's cosines come first, then its sines."""
        return np.asarray(self._filters @ wide[:, self._frames])


_STANDING = _OverTime(4, 1.5)
_BEAT_FILTERS = {period: _OverTime(gap, 0.4 * period, period) for period, gap in _BEATS}


def responses(above: Array) -> list[Array]:
    """Return (steps, times, channels) strengths for (steps, FRAMES, BANDS) levels."""
    frames = above.reshape(-1, BANDS)
    # Complex ripples are kept as real and imaginary parts side by side, for real products.
    ripples = frames @ _RIPPLE_FILTERS.view(np.float32)
    wide_ripples, wide_levels = _with_neighbours(ripples), _with_neighbours(frames @ _COARSE_BANDS)
    moving = [
        ripples.view(np.complex64).reshape(len(above), FRAMES, -1),
        _STANDING(wide_ripples).view(np.complex64),
    ]
    for period, _ in _SWEEPS:
        # A ripple that rises and one that falls differ only in the sign of the sine.
        cosines, sines = np.hsplit(_BEAT_FILTERS[period](wide_ripples).view(np.complex64), 2)
        sines *= 1j
        moving += [cosines + sines, cosines - sines]
    beats = [np.hsplit(filters(wide_levels), 2) for filters in _BEAT_FILTERS.values()]
    return [
        (frames @ _FINE_BANDS).reshape(len(above), FRAMES, -1),
        *(_pooled(np.abs(response)) for response in moving),
        *(np.sqrt(cosines**2 + sines**2) for cosines, sines in beats),
    ]


def _with_neighbours(frames: Array) -> Array:
    """Return (steps, frames of a step and its neighbours, channels)."""
    margin = REACH * FRAMES
    padded = np.pad(frames, ((margin, margin), (0, 0)), "reflect")
    return sliding_window_view(padded, 2 * margin + FRAMES, axis=0)[::FRAMES].transpose(0, 2, 1)


def _pooled(strengths: Array) -> Array:
    """Average neighbouring channels of the finest ripple, which move with the slightest pitch."""
    finest = [strengths[..., first:_FINEST:_FINEST_POOLED] for first in range(_FINEST_POOLED)]
    return np.concatenate([sum(finest) / np.float32(_FINEST_POOLED), strengths[..., _FINEST:]], 2)
