"""Finding the class's sound in exemplars that also hold other things."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from weaksound.core.clips import Array
from weaksound.detector import tuning
from weaksound.detector.search.evidence import Background, Sound
from weaksound.features.projection import squared_lengths

_ODD_POWER = 4


def locate(exemplars: list[Array], heard: list[Sound], background: Background) -> list[slice]:
    """Return the rows of each exemplar's sound: all of a short one, and a stretch of a long one.

    That is the stretch most like the other exemplars and the `heard` sounds. Where there are none,
    it is the oddest.
    """
    width = background.rows_in(tuning.SOUND_SECONDS)
    if len(exemplars) + len(heard) == 1:
        oddness = [squared_lengths(vectors - background.mean) for vectors in exemplars]
        return [_around_peak(uniform_filter1d(vectors, 3), width) for vectors in oddness]

    # At first each exemplar stands for its odd rows, less those that any audio has.
    usual = _odd_mean(background.vectors)
    means = [_odd_mean(vectors) - usual for vectors in exemplars]
    confirmed = sum(sound.mean - background.mean for sound in heard)
    for _ in range(tuning.LOCATING_ROUNDS):
        total, stretches = np.sum(means, axis=0) + confirmed, []
        for number, vectors in enumerate(exemplars):
            direction = background.precision @ (total - means[number])
            stretches.append(_around_peak(background.scores(vectors, direction), width))
        pairs = zip(exemplars, stretches, strict=True)
        means = [Sound(vectors[rows], True, "").mean - background.mean for vectors, rows in pairs]
    return stretches


def _odd_mean(vectors: Array) -> Array:
    weights = squared_lengths(vectors) ** _ODD_POWER
    return np.asarray(weights @ vectors / (weights.sum() + 1e-9))


def _around_peak(scores: Array, width: int) -> slice:
    if len(scores) <= 2 * width:
        return slice(0, len(scores))
    start = int(np.clip(scores.argmax() - width // 2, 0, len(scores) - width))
    return slice(start, start + width)
