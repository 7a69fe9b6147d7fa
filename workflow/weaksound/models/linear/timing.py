"""From the scores of rows to the calibrated chance of each class at each step."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter1d, minimum_filter1d
from scipy.special import expit

from weaksound.clips import Array
from weaksound.models.linear.regression import SOFTNESS

_SUREST = 15
"""Logits level off here, so that float32 still ranks their chances."""
_LOST_PER_LEAD, _MOST_LOST = 4, 5


def step_scores(scores: Array, span: int, nearby: int) -> Array:
    """Return (rows, classes) scores that peak at the pooled score of the stretch around them."""
    length, width = len(scores), min(span, len(scores))
    weights = np.exp(np.clip(scores.astype(np.float64) / SOFTNESS, -300, 300))
    pooled = SOFTNESS * np.log(sliding_window_view(weights, width, axis=0).mean(axis=2))
    starts = (np.arange(length) - width // 2).clip(0, length - width)
    # Pauses within a sound are filled. Rows overlap, which widens it: so it is narrowed by more.
    filled = maximum_filter1d(np.pad(scores, ((nearby, nearby), (0, 0)), "edge"), nearby, axis=0)
    shape = minimum_filter1d(filled, nearby + 2, axis=0)[nearby:-nearby]
    peaks = maximum_filter1d(shape, 3, axis=0, mode="nearest")
    best = sliding_window_view(peaks, width, axis=0).max(axis=2)
    return np.asarray((pooled - best)[starts] + shape)


def lead_of_rivals(scores: Array, nearby: int) -> Array:
    """Return how far the best class is ahead nearby, for (…, rows, classes) scores."""
    peaks = maximum_filter1d(scores, nearby, axis=-2, mode="nearest")
    return np.asarray(peaks.max(axis=-1, keepdims=True) - peaks)


def without_echoes(logits: Array, nearby: int) -> Array:
    """Lower a class where another leads it, so that one sound gets one label.

    A class that is all but certain by itself keeps its event, since sounds do overlap.
    """
    lead = lead_of_rivals(logits, nearby)
    return np.asarray(logits - np.minimum(_LOST_PER_LEAD * lead, _MOST_LOST))


def chances(logits: Array) -> Array:
    """Return probabilities, none of which rounds to 1."""
    return np.asarray(expit(np.where(logits > 0, _SUREST * np.tanh(logits / _SUREST), logits)))
