"""The direction in which a class's sounds stand out: its prototype, in the background's metric."""

import numpy as np

from weaksound.core.clips import Array
from weaksound.detector import tuning
from weaksound.detector.search.evidence import Background, Sound


def fit_direction(sounds: list[Sound], background: Background, is_unheard: Array) -> Array:
    """Return a direction in which the class's mean scores 1, and the background's 0.

    With m the class's mean and d that of the denied sounds, each less the background's, and C the
    background's covariance, it is proportional to

        (C + shrinkage I)⁻¹ (m − DENIED_SHARE d)

    It is fitted twice: the second time, m takes in those rows of the background that the first fit
    found much like the class, if they are among `is_unheard`.
    """
    means = np.stack([sound.mean for sound in sounds]) - background.mean
    is_present = np.array([sound.present for sound in sounds])
    heard, denied = means[is_present], means[~is_present]
    # A few noes count for less, since any one of them may be wrong.
    against = tuning.DENIED_SHARE * denied.sum(axis=0) / (len(denied) + tuning.PRIOR_NOES)

    def direction_to(mean: Array) -> Array:
        direction = background.precision @ (mean - against).astype(np.float32)
        return np.asarray(direction / (abs(direction @ mean) + 1e-12), np.float32)

    scores = background.scores(background.vectors, direction_to(heard.mean(axis=0))) * is_unheard
    is_close = scores >= np.quantile(scores, 1 - tuning.NEIGHBOUR_SHARE)
    # A sound scores in about as many rows as the scores are averaged over.
    weights = scores[is_close].clip(0, 1) ** tuning.NEIGHBOUR_POWER
    weights /= background.rows_in(tuning.BRIEF_SECONDS)
    weights /= max(1, weights.sum() / tuning.MOST_NEIGHBOURS)
    neighbours = weights @ (background.vectors[is_close] - background.mean)
    return direction_to((heard.sum(axis=0) + neighbours) / (len(heard) + weights.sum()))
