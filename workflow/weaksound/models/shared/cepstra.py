"""Mel-frequency cepstral coefficients, from the cached mel magnitudes."""

import numpy as np
from scipy.fft import dct

from weaksound.core.clips import Array

_FLOOR = 1e-4


def cepstra(clip: Array, count: int) -> Array:
    """Return (time, count) MFCCs of the clip scaled to a peak of 1, with a floor 80 dB down."""
    relative = clip / max(float(clip.max()), 1e-30)
    return np.asarray(dct(np.log(relative + _FLOOR), norm="ortho", axis=1)[:, :count])


def deltas(values: Array, reach: int = 2) -> Array:
    """Return the slope over `reach` frames to either side."""
    padded = np.pad(values, ((reach, reach), (0, 0)), mode="edge")
    return np.asarray((padded[2 * reach :] - padded[: -2 * reach]) / (2 * reach))


def with_slopes(clip: Array, count: int) -> Array:
    """Return (time, 2 × count): the MFCCs, and then their slopes."""
    values = cepstra(clip, count)
    return np.hstack([values, deltas(values)])


def loud_frames(clip: Array, count: int) -> Array:
    """Return those rows of `with_slopes` that are within about 30 dB of the loudest."""
    weights = loudness(clip)
    return np.asarray(with_slopes(clip, count)[weights >= weights.max() / 2], np.float64)


def loudness(clip: Array) -> Array:
    """Return weights over time that sum to 1, and fade out frames 30 dB below the loudest."""
    level = clip.mean(axis=1, dtype=np.float64) + 1e-30
    weights = level / (level + 0.03 * level.max())
    return np.asarray(weights / weights.sum())
