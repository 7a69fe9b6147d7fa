"""Decision thresholds from tags that may be incomplete."""

import numpy as np

from weaksound.core.clips import Array

LIKELIER_THAN_NOT = 0.5
"""The threshold of a calibrated score, where nothing speaks for another."""
_NO_EVIDENCE = 0.5
_TOLERANCE = 0.95
_LEAST_CHANCE = 0.2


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


def calibrated_thresholds(chances: Array, share: float = 1) -> Array:
    """Return a `share` of the thresholds with the best expected F1 on (clips, classes) chances.

    The best threshold is half of the best F1, so it is near 0.5
    for an easy class and lower for a hard one. It needs no tags, so none can be missing.
    """
    found = np.sort(chances.astype(float), axis=0)[::-1].cumsum(axis=0)
    counts = np.arange(1, len(chances) + 1)[:, None]
    best = (found / (counts + found[-1])).max(axis=0)
    return np.asarray((share * best).clip(_LEAST_CHANCE).round(3))


def surest_thresholds(scores: Array, tags: Array) -> Array:
    """Return thresholds that as many held-out clips pass as have the tag, and at most half."""
    ranked = np.sort(scores, axis=0)[::-1]
    ranks = tags.sum(axis=0).clip(1, len(scores) // 2)
    # Just above that score, or a class whose scores are all alike would pass everywhere.
    return np.asarray((1.001 * ranked[ranks, np.arange(len(ranks))] + 1e-6).clip(max=1))
