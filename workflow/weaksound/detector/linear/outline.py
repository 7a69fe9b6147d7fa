"""From the scores of rows to the calibrated chance of each class at each step."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter1d, minimum_filter1d
from scipy.special import expit

from weaksound.core.clips import Array
from weaksound.detector.linear import tuning

_SUREST = 15
"""Logits level off here, so that float32 still ranks their chances."""


def step_scores(scores: Array, instance_rows: int, nearby: int, blurred: int = 1) -> Array:
    """Return (rows, classes) scores that can be calibrated as those of instances are.

    The model has learned to score instances, and not single rows. So the rows' scores give only the
    outline of each sound. Its height comes from the instance around it: the outline is moved up or
    down until its peak there equals that instance's pooled score.
    """
    length, width = len(scores), min(instance_rows, len(scores))
    weights = np.exp(np.clip(scores.astype(np.float64) / tuning.SOFTNESS, -300, 300))
    pooled = tuning.SOFTNESS * np.log(sliding_window_view(weights, width, axis=0).mean(axis=2))

    outline = _outline(scores, nearby, blurred)
    # With a row more on either side, since an instance's edge may just touch a sound.
    widened = maximum_filter1d(outline, 3, axis=0, mode="nearest")
    peaks = sliding_window_view(widened, width, axis=0).max(axis=2)

    # Each row is in the middle of its instance, except near the ends of the recording.
    instance_of_row = (np.arange(length) - width // 2).clip(0, length - width)
    return np.asarray((pooled - peaks)[instance_of_row] + outline)


def _outline(scores: Array, nearby: int, blurred: int) -> Array:
    """Fill the pauses within each sound, and take `blurred` rows off either end of it.

    A maximum filter spreads high scores over the pauses, and a minimum filter of the same width
    would bring the sound's outer edges back to where they were. But a short row of features also
    hears its neighbours, so a sound scores high before it begins and after it ends. The minimum
    filter is wider, to take those rows off.
    """
    padded = np.pad(scores, ((nearby, nearby), (0, 0)), "edge")
    filled = maximum_filter1d(padded, nearby, axis=0)
    return np.asarray(minimum_filter1d(filled, nearby + 2 * blurred, axis=0)[nearby:-nearby])


def rival_rows(nearby: int) -> int:
    """Return the width within which two sounds of `nearby` rows overlap."""
    return 2 * nearby - 1


def lead_of_rivals(scores: Array, nearby: int) -> Array:
    """Return how far the best class is ahead nearby, for (…, rows, classes) scores."""
    peaks = maximum_filter1d(scores, nearby, axis=-2, mode="nearest")
    return np.asarray(peaks.max(axis=-1, keepdims=True) - peaks)


def without_echoes(logits: Array, nearby: int) -> Array:
    """Lower a class where another leads it, so that one sound gets one label.

    A class that is all but certain by itself keeps its event, since sounds do overlap.
    """
    loss = tuning.ECHO_LOSS_PER_LEAD * lead_of_rivals(logits, nearby)
    return np.asarray(logits - np.minimum(loss, tuning.MOST_ECHO_LOSS))


def chances(logits: Array) -> Array:
    """Return probabilities, none of which rounds to 1."""
    return np.asarray(expit(np.where(logits > 0, _SUREST * np.tanh(logits / _SUREST), logits)))
