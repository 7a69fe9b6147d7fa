"""Scores, as pure functions of arrays."""

import numpy as np
from sklearn.metrics import average_precision_score

from weaksound.clips import Array


def average_precisions(truth: Array, scores: Array) -> Array:
    """Return each class's average precision from (clips, classes) arrays; NaN if it is absent."""
    return np.array(
        [
            average_precision_score(present, column) if present.any() else np.nan
            for present, column in zip(truth.T, scores.T, strict=True)
        ]
    )


def mean_average_precision(truth: Array, scores: Array) -> float:
    """Return the mean over the classes that occur."""
    return float(np.nanmean(average_precisions(truth, scores)))
