"""Scores, as pure functions of arrays."""

import numpy as np

from weaksound.clips import Array


def average_precisions(truth: Array, scores: Array) -> Array:
    """Return each class's average precision from (clips, classes) arrays; NaN if it is absent.

    It is scikit-learn's, whose import would take longer than the rest of a small job.
    """
    values = np.full(truth.shape[1], np.nan)
    for column in np.flatnonzero(truth.any(axis=0)):
        level_of = np.unique(-scores[:, column], return_inverse=True)[1]
        found = np.bincount(level_of, truth[:, column]).cumsum()
        precision, recall = found / np.bincount(level_of).cumsum(), found / found[-1]
        values[column] = np.sum(np.diff(recall, prepend=0)[::-1] * precision[::-1])
    return values


def mean_average_precision(truth: Array, scores: Array) -> float:
    """Return the mean over the classes that occur."""
    return float(np.nanmean(average_precisions(truth, scores)))
