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


def levels_and_background(magnitudes: Array) -> tuple[Array, Array, Array]:
    """Return the log levels of (steps, frames, bands) magnitudes, in units of 40 dB.

    Also return their (steps, 1, bands) running median, and which steps are silent: all zero, or
    amid nothing but dither.
    """
    spectra = magnitudes.mean(axis=1)
    loudness = spectra.mean(axis=1)
    loudest = maximum_filter1d(loudness, 2 * REACH + 1)
    floor = np.maximum(_FLOOR * loudest, np.finfo(np.float32).tiny)
    levels = np.log10(magnitudes + floor[:, None, None]) / 2
    # Dither is faint, and no band or step nearby stands out from it.
    peak = maximum_filter1d(spectra.max(axis=1), 2 * REACH + 1)
    is_dither = (loudness < _DITHER) & (peak < _EVEN * loudness)
    return levels, _running_median(levels.mean(axis=1))[:, None], (loudness == 0) | is_dither


def _running_median(rows: Array) -> Array:
    """Shrink the window at either end, where mirrored rows would count twice."""
    padded = np.pad(rows, ((REACH, REACH), (0, 0)), constant_values=np.inf)
    ranked = np.sort(sliding_window_view(padded, 2 * REACH + 1, axis=0), axis=2)
    steps = np.arange(len(rows))
    counts = np.minimum(steps, REACH) + np.minimum(steps[::-1], REACH) + 1
    # A clip of a few seconds may be mostly sound, so the shorter it is, the lower the rank.
    ranks = (counts - 1) * np.minimum(counts, REACH + 1) // (2 * (REACH + 1))
    return np.asarray(ranked[steps, :, ranks])
