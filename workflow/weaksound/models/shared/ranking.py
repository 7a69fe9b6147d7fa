"""How well scores rank tags that may be incomplete."""

import numpy as np

from weaksound.core.clips import Array


def areas_under_roc(truth: Array, scores: Array) -> Array:
    """Return each class's AUC from (clips, classes) arrays; NaN if it is in all clips or none."""
    areas = np.full(truth.shape[1], np.nan)
    for column in np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0)):
        tagged = scores[truth[:, column], column]
        others = np.sort(scores[~truth[:, column], column])
        beaten = np.searchsorted(others, tagged, "left") + np.searchsorted(others, tagged, "right")
        areas[column] = beaten.mean() / 2 / len(others)
    return areas


def mean_auc(tags: Array, scores: Array) -> float:
    """Return the mean area under the ROC curve over classes, from (clips, classes) arrays.

    Tags that go missing at random shrink its distance from 0.5, but keep the order of models.
    A class that is always or never tagged counts as 0.5.
    """
    return float(np.nan_to_num(areas_under_roc(tags, scores), nan=0.5).mean())


def precision_recall(truth: Array, scores: Array) -> tuple[Array, Array]:
    """Return both at each distinct score of one class, from the highest down."""
    level_of = np.unique(-scores, return_inverse=True)[1]
    found = np.bincount(level_of, truth).cumsum()
    return found / np.bincount(level_of).cumsum(), found / found[-1]


def average_precisions(truth: Array, scores: Array) -> Array:
    """Return each class's average precision from (clips, classes) arrays; NaN if it is absent.

    It is scikit-learn's, whose import would take longer than the rest of a small job.
    """
    values = np.full(truth.shape[1], np.nan)
    for column in np.flatnonzero(truth.any(axis=0)):
        precision, recall = precision_recall(truth[:, column], scores[:, column])
        values[column] = np.sum(np.diff(recall, prepend=0)[::-1] * precision[::-1])
    return values
