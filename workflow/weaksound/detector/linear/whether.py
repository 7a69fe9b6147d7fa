"""The head that ranks recordings. It learns from whole instances, under a light penalty."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from weaksound.core.clips import Array
from weaksound.detector import tuning
from weaksound.detector.linear.instances import Evidence
from weaksound.detector.linear.regression import Examples, regress
from weaksound.detector.linear.spool import Spool
from weaksound.models.base import Curve
from weaksound.models.detector_settings import LinearSettings

logger = logging.getLogger(__name__)


def fit_whether(
    spool: Spool, evidence: Evidence, targets: Array, settings: LinearSettings
) -> tuple[list[Array], Curve]:
    """Return each fold's weights, given the (instances, classes) chance that a class is there."""
    tiles, lengths = evidence.tiles, [each.end - each.start for each in spool.instances]
    # A short timed label is pooled as if it lay in a tile of the usual length, so that its sound
    # learns a score that is high enough to carry a whole tile.
    usual = np.median(np.compress(tiles, lengths))
    counts = np.where(tiles, lengths, np.maximum(lengths, usual)).astype(np.float32)
    negative = (tiles[:, None] | (evidence.known != 0)) * (1 - targets)
    share = (targets[tiles].sum(axis=0) + 0.5) / (tiles.sum() + 1)
    start = np.vstack([np.zeros((spool.dimensions, len(share))), np.log(share / (1 - share))])

    def examples(parts: Sequence[int]) -> Iterator[Examples]:
        for block in spool.blocks(parts):
            numbers = block.numbers
            yield Examples(block.vectors, targets[numbers], negative[numbers], counts[numbers])

    fits = []
    for fold in range(tuning.FOLDS):
        unseen = range(fold, tuning.PARTS, tuning.FOLDS)
        seen = partial(examples, [part for part in range(tuning.PARTS + 1) if part not in unseen])
        weights, losses = regress(
            seen, start, penalty=settings.penalty, iterations=settings.iterations
        )
        fits.append(weights)
        logger.info("fitted fold %d of %d", fold + 1, tuning.FOLDS)
    return fits, [
        {"step": step * len(targets), "train_loss": loss / targets.size}
        for step, loss in enumerate(losses, 1)
    ]
