"""The steps at which a class's score peaks."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from weaksound.core.clips import Array


def is_peak(steps: Array, step_seconds: float, reach_seconds: float) -> Array:
    """Mark the (steps, classes) scores that are the highest within reach; of ties, the first."""
    width = 2 * round(reach_seconds / step_seconds) + 1
    is_highest = steps == maximum_filter1d(steps, width, axis=0)
    return np.asarray(is_highest & (np.diff(steps, axis=0, prepend=-1) != 0))
