"""Scores, as pure functions of arrays."""

import numpy as np

from weaksound.core.clips import Array
from weaksound.models.shared.ranking import average_precisions


def weighted_precisions(truth: Array, scores: Array, counts: Array) -> Array:
    """Return (resamples, classes) average precisions, given (resamples, clips) counts."""
    values = np.full((len(counts), truth.shape[1]), np.nan)
    by_clip = np.ascontiguousarray(counts.T, np.float32)
    for column in np.flatnonzero(truth.any(axis=0)):
        order = np.argsort(-scores[:, column])
        ranked, hits = -scores[order, column], truth[order, column]
        # Each tagged clip's precision counts all that tie with it.
        last_tied = np.searchsorted(ranked, ranked[hits], "right") - 1
        tagged_counts = by_clip[order[hits]]
        found = tagged_counts.cumsum(axis=0)[hits.cumsum()[last_tied] - 1]
        passed = by_clip[order[: last_tied[-1] + 1]].cumsum(axis=0)[last_tied]
        with np.errstate(invalid="ignore"):
            precision_sums = (tagged_counts * found / passed.clip(1)).sum(axis=0)
            values[:, column] = precision_sums / tagged_counts.sum(axis=0)
    return values


def mean_average_precision(truth: Array, scores: Array) -> float:
    """Return the mean over the classes that occur."""
    return float(np.nanmean(average_precisions(truth, scores)))
