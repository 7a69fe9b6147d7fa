"""Scores, as pure functions of arrays."""

import numpy as np

from weaksound.clips import Array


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


def weighted_precisions(truth: Array, scores: Array, counts: Array) -> Array:
    """Return (resamples, classes) average precisions, given (resamples, clips) counts."""
    values = np.full((len(counts), truth.shape[1]), np.nan)
    by_clip = np.ascontiguousarray(counts.T, np.float32)
    for column in np.flatnonzero(truth.any(axis=0)):
        order = np.argsort(-scores[:, column])
        ranked, hits = -scores[order, column], truth[order, column]
        # Each tagged clip's precision counts all that tie with it.
        last_tied = np.searchsorted(ranked, ranked[hits], "right") - 1
        own = by_clip[order[hits]]
        found = own.cumsum(axis=0)[hits.cumsum()[last_tied] - 1]
        passed = by_clip[order[: last_tied[-1] + 1]].cumsum(axis=0)[last_tied]
        with np.errstate(invalid="ignore"):
            values[:, column] = (own * found / passed.clip(1)).sum(axis=0) / own.sum(axis=0)
    return values


def mean_average_precision(truth: Array, scores: Array) -> float:
    """Return the mean over the classes that occur."""
    return float(np.nanmean(average_precisions(truth, scores)))
