"""A recording's steady background, from its neighbourhood alone."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter1d

from weaksound.core.clips import Array

REACH = 23
"""Steps, to either side, that a step's background depends on."""
_FLOOR = 1e-3
_DITHER = 4e-5
"""A mean magnitude that 16-bit dither stays below."""
_EVEN = 3
_CONSTANT = 1e-4
"""The frames of a constant differ by less than this share, also once it has been resampled."""


def levels_and_background(magnitudes: Array, is_gap: Array) -> tuple[Array, Array, Array]:
    """Return the log levels of (steps, frames, bands) magnitudes, in units of 40 dB.

    Also return their (steps, 1, bands) running median, and which steps are silent: all zero, or
    amid nothing but dither. The (steps, frames) in a gap count as no audio, as those beyond the
    recording's ends do, and are given the level of the background.
    """
    spectra = magnitudes.mean(axis=1)
    loudness = spectra.mean(axis=1)
    loudest = maximum_filter1d(loudness, 2 * REACH + 1)
    floor = np.maximum(_FLOOR * loudest, np.finfo(np.float32).tiny)
    levels = np.log10(magnitudes + floor[:, None, None]) / 2
    # Dither is faint, and no band or step nearby stands out from it.
    peak = maximum_filter1d(spectra.max(axis=1), 2 * REACH + 1)
    is_dither = (loudness < _DITHER) & (peak < _EVEN * loudness)

    means, has_audio = levels.mean(axis=1), np.asarray(~is_gap.all(axis=1))
    for step in np.flatnonzero(has_audio & is_gap.any(axis=1)):
        means[step] = levels[step, ~is_gap[step]].mean(axis=0)
    steady = _running_median(means, has_audio)[:, None]
    np.copyto(levels, steady, where=is_gap[..., None])
    return levels, steady, (loudness == 0) | is_dither | ~has_audio


def gaps_in(magnitudes: Array, overlap: int) -> Array:
    """Mark the (steps, frames) of digital silence, and the `overlap` frames that hear its edge.

    Where a recording's offset has been taken out, its zeros are a constant: frame after frame is
    the same, and strongest in the lowest band.
    """
    frames = magnitudes.reshape(-1, magnitudes.shape[2])
    lowest, is_silence = frames[:, 0], np.asarray(~frames.any(axis=1))
    repeats = np.flatnonzero(np.abs(np.diff(lowest)) < _CONSTANT * lowest[1:])
    changes = np.abs(frames[repeats + 1] - frames[repeats]).max(axis=1)
    is_constant = (changes < _CONSTANT * lowest[repeats]) & (frames[repeats].argmax(axis=1) == 0)
    is_silence[repeats[is_constant]] = is_silence[repeats[is_constant] + 1] = True
    return np.asarray(maximum_filter1d(is_silence, 2 * overlap + 1).reshape(magnitudes.shape[:2]))


def _running_median(rows: Array, is_counted: Array) -> Array:
    """Shrink the window at either end, where mirrored rows would count twice, and at gaps."""
    counted = np.where(is_counted[:, None], rows, np.inf)
    padded = np.pad(counted, ((REACH, REACH), (0, 0)), constant_values=np.inf)
    ranked = np.sort(sliding_window_view(padded, 2 * REACH + 1, axis=0), axis=2)
    counts = sliding_window_view(np.pad(is_counted, REACH), 2 * REACH + 1).sum(axis=1)
    # A clip of a few seconds may be mostly sound, so the shorter it is, the lower the rank.
    ranks = (counts - 1) * np.minimum(counts, REACH + 1) // (2 * (REACH + 1))
    return np.where(counts[:, None] > 0, ranked[np.arange(len(rows)), :, ranks], rows)
