"""Whether held-out scores show that a model knows a class at all."""

import numpy as np
from scipy.special import ndtr

from weaksound.clips import Array

_LEVEL, _LEVEL_PER_TAG = 0.05, 0.005
"""A class of few tags must pass a stricter test: where a model knows one, that shows plainly."""


def areas_under_roc(truth: Array, scores: Array) -> Array:
    """Return each class's AUC from (clips, classes) arrays; NaN if it is in all clips or none."""
    areas = np.full(truth.shape[1], np.nan)
    for column in np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0)):
        own, others = scores[truth[:, column], column], np.sort(scores[~truth[:, column], column])
        beaten = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
        areas[column] = beaten.mean() / 2 / len(others)
    return areas


def shows_skill(truth: Array, scores: Array) -> Array:
    """Return, per class, whether a one-sided Mann-Whitney test finds the AUC above chance."""
    tagged = truth.sum(axis=0)
    with np.errstate(divide="ignore"):
        spread = np.sqrt((len(truth) + 1) / (12 * tagged * (len(truth) - tagged)))
    chances = ndtr((0.5 - areas_under_roc(truth, scores)) / spread)
    return np.asarray(chances < np.minimum(_LEVEL, _LEVEL_PER_TAG * tagged))
