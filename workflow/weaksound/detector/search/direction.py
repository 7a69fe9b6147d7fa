"""The direction in which a class's sounds stand out: Fisher's discriminant, from few examples."""

import numpy as np

from weaksound.core.clips import Array
from weaksound.detector.search import tuning
from weaksound.detector.search.evidence import Background, Sound


def fit_direction(sounds: list[Sound], background: Background, is_unheard: Array) -> Array:
    """Return a direction in which the class's mean scores 1, and the background's 0.

    With m the class's mean less the background's, it is proportional to

        (C + shrinkage I + SPREAD_WEIGHT S + DENIED_WEIGHT D)⁻¹ m

    where C is the background's covariance, S that of the class's sounds, and D the second moment of
    the denied ones. It is fitted twice: the second time, m takes in those rows of the background
    that the first fit found much like the class, if they are among `is_unheard`.
    """
    means = np.stack([sound.mean for sound in sounds]) - background.mean
    is_present = np.array([sound.present for sound in sounds])
    heard, denied = means[is_present], means[~is_present]
    first = _discriminant(heard.mean(axis=0), heard, denied, background.precision)

    scores = background.scores(background.vectors, first) * is_unheard
    is_close = scores >= np.quantile(scores, 1 - tuning.NEIGHBOUR_SHARE)
    # A sound scores in about as many rows as the scores are averaged over.
    weights = scores[is_close].clip(0, 1) ** tuning.NEIGHBOUR_POWER
    weights /= background.rows_in(tuning.BRIEF_SECONDS)
    weights /= max(1, weights.sum() / tuning.MOST_NEIGHBOURS)
    neighbours = weights @ (background.vectors[is_close] - background.mean)
    mean = (heard.sum(axis=0) + neighbours) / (len(heard) + weights.sum())
    return _discriminant(mean, heard, denied, background.precision)


def _discriminant(mean: Array, heard: Array, denied: Array, precision: Array) -> Array:
    noise = np.vstack(
        [
            np.sqrt(tuning.SPREAD_WEIGHT / len(heard)) * (heard - mean),
            np.sqrt(tuning.DENIED_WEIGHT / max(len(denied), 1)) * denied,
        ],
        dtype=np.float32,
    )
    if len(noise) > len(mean):  # this has the same second moment, in fewer rows
        noise = np.asarray(np.linalg.qr(noise, mode="r"))
    # By Woodbury's identity, so that the background's covariance is inverted only once.
    plain, whitened = precision @ mean, noise @ precision
    inner = np.eye(len(noise)) + whitened @ noise.T
    direction = plain - whitened.T @ np.linalg.solve(inner, noise @ plain)
    return np.asarray(direction / (direction @ mean + 1e-12), np.float32)
