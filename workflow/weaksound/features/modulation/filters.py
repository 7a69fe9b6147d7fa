"""Gabor filters on a spectrogram: ripples along frequency, that stand, rise or fall in time."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from weaksound.clips import Array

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


def _along_time(spacing: int, width: float, period: float | None = None) -> Array:
    centres = REACH * FRAMES + np.arange(spacing // 2, FRAMES, spacing)
    return np.ascontiguousarray(_gabors((2 * REACH + 1) * FRAMES, centres, width, period).T)


_FINE_BANDS, _COARSE_BANDS = _along_bands(2, 1), _along_bands(4, 2)
_RIPPLE_FILTERS = np.hstack([_along_bands(gap, 0.4 * period, period) for period, gap in _RIPPLES])
_STANDING = _along_time(4, 1.5)
_BEAT_FILTERS = {period: _along_time(gap, 0.4 * period, period) for period, gap in _BEATS}


def responses(above: Array) -> list[Array]:
    """Return (steps, times, channels) strengths for (steps, FRAMES, BANDS) levels."""
    frames = above.reshape(-1, BANDS)
    # Real and imaginary parts side by side, so that this is a real product.
    ripples = (frames @ _RIPPLE_FILTERS.view(np.float32)).view(np.complex64)
    wide_ripples, wide_levels = _with_neighbours(ripples), _with_neighbours(frames @ _COARSE_BANDS)
    over_time = [_STANDING]
    for period, _ in _SWEEPS:
        over_time += [_BEAT_FILTERS[period], _BEAT_FILTERS[period].conj()]
    return [
        (frames @ _FINE_BANDS).reshape(len(above), FRAMES, -1),
        _pooled(np.abs(ripples).reshape(len(above), FRAMES, -1)),
        *(_pooled(np.abs(filters @ wide_ripples)) for filters in over_time),
        *(np.abs(filters @ wide_levels) for filters in _BEAT_FILTERS.values()),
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
