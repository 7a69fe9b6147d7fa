"""Decision thresholds from tags that may be incomplete."""

import numpy as np

from weaksound.clips import Array

_NO_EVIDENCE = 0.5
_TOLERANCE = 0.95


def choose_thresholds(scores: Array, tags: Array) -> Array:
    """Return a threshold per class, from held-out (clips, classes) scores and tags.

    The criterion is recall² / P(predicted) (Lee and Liu, 2003). It is proportional to precision
    times recall, and unlike F1 it peaks at the same threshold however many tags are missing.
    """
    thresholds = np.full(scores.shape[1], _NO_EVIDENCE)
    for column in np.flatnonzero(tags.any(axis=0)):
        levels, level_of = np.unique(-scores[:, column], return_inverse=True)
        found = np.bincount(level_of, tags[:, column]).cumsum()
        merit = found**2 / np.bincount(level_of).cumsum()
        # The merit is noisy and flat near its peak: take the middle of what does about as well.
        good = np.flatnonzero(merit >= _TOLERANCE * merit.max())
        bounds = np.append(-levels, 0)
        thresholds[column] = (bounds[good[0]] + bounds[good[-1] + 1]) / 2
    return thresholds
