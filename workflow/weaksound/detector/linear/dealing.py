"""Dealing the training recordings into parts, each of which is judged by the others."""

from collections.abc import Sequence

import numpy as np

from weaksound.core.clips import Array
from weaksound.detector.tuning import FOLDS, PARTS
from weaksound.models.base import Labelled


def deal(sets: Sequence[Labelled], rng: np.random.Generator) -> Array:
    """Return each clip's part. A group stays in one fold, if there are enough groups."""
    labels = np.concatenate([labelled.labels for labelled in sets])
    units = np.arange(len(labels))
    if all(labelled.groups is not None for labelled in sets):
        groups = np.unique(
            np.concatenate([labelled.groups for labelled in sets]), return_inverse=True
        )[1]
        units = groups if groups.max() + 1 >= FOLDS else units
    counts = np.zeros((units.max() + 1, labels.shape[1]))
    np.add.at(counts, units, labels)
    # By rarest class, so that dealing in turn spreads each class over the parts.
    rarest = np.where(counts > 0, labels.sum(axis=0), np.inf).argmin(axis=1)
    rarest += counts.any(axis=1)  # which leaves 0 to the units with no tag
    order = np.lexsort((rng.random(len(counts)), rarest))
    return np.asarray(np.argsort(order)[units] % PARTS)
