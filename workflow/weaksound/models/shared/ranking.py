"""How well scores rank tags that may be incomplete."""

import numpy as np

from weaksound.clips import Array


def mean_auc(tags: Array, scores: Array) -> float:
    """Return the mean area under the ROC curve over classes, from (clips, classes) arrays.

    Tags that go missing at random shrink its distance from 0.5, but keep the order of models.
    A class that is always or never tagged counts as 0.5.
    """
    areas = np.full(tags.shape[1], 0.5)
    for column in np.flatnonzero(tags.any(axis=0) & ~tags.all(axis=0)):
        tagged = scores[tags[:, column], column]
        others = np.sort(scores[~tags[:, column], column])
        beaten = others.searchsorted(tagged, "left") + others.searchsorted(tagged, "right")
        areas[column] = beaten.mean() / 2 / len(others)
    return float(areas.mean())
