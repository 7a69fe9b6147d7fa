"""Whether held-out scores show that a model knows a class at all."""

import numpy as np
from scipy.special import ndtr

from weaksound.core.clips import Array
from weaksound.models.shared.ranking import areas_under_roc

_LEVEL, _LEVEL_PER_TAG = 0.05, 0.005
"""A class of few tags must pass a stricter test: where a model knows one, that shows plainly."""
_LEAST_YESES, _SHARE_OF_YESES = 3, 1 / 3


def shows_skill(truth: Array, scores: Array) -> Array:
    """Return, per class, whether a one-sided Mann-Whitney test finds the AUC above chance."""
    tagged = truth.sum(axis=0)
    with np.errstate(divide="ignore"):
        spread = np.sqrt((len(truth) + 1) / (12 * tagged * (len(truth) - tagged)))
    chances = ndtr((0.5 - areas_under_roc(truth, scores)) / spread)
    return np.asarray(chances < np.minimum(_LEVEL, _LEVEL_PER_TAG * tagged))


def confirmed_by_verdicts(answers: list[Array]) -> Array:
    """Return, per class, whether a listener said yes to enough of the model's own questions."""
    return np.array(
        [is_yes.sum() >= max(_LEAST_YESES, _SHARE_OF_YESES * len(is_yes)) for is_yes in answers]
    )
