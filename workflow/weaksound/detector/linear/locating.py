"""Finding which instances hold which class, from one start or from several."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.special import softmax

from weaksound.core.clips import Array
from weaksound.detector.linear import tuning
from weaksound.detector.linear.anchors import Anchors
from weaksound.detector.linear.instances import Evidence
from weaksound.detector.linear.prototypes import Refiner, odd_rows, stressed
from weaksound.detector.linear.spool import Block, Spool
from weaksound.features.projection import squared_lengths


def locate(
    spool: Spool, evidence: Evidence, hop_seconds: float, rng: np.random.Generator | None
) -> Array:
    """Return the (instances, classes) chance that each class is there.

    Without `rng`, there is only one start.
    """
    anchors = [Anchors.of(spool, evidence, present=present) for present in (True, False)]
    refiner = Refiner(lambda: map(stressed, spool.blocks()), evidence, anchors, hop_seconds)
    # A tag on a single instance leaves little doubt about where its class is.
    is_ambiguous = evidence.tiles.sum() >= 2 * len(evidence.tags)
    if rng and is_ambiguous and evidence.known.size <= tuning.MOST_FOR_SEVERAL_STARTS:
        return refiner.refine(_mean_of_starts(refiner, rng), tagged_rounds=0).chances
    return refiner.refine(refiner.contrasts(), tuning.TAGGED_ROUNDS).chances


def _mean_of_starts(refiner: Refiner, rng: np.random.Generator) -> Array:
    """Refine from several starts, and average their sums by how well they explain the tags."""
    peaks = [oddest_peaks(block, refiner.hop_seconds) for block in refiner.blocks()]
    # Peaks are no neighbours, so none may be smoothed with another or compete with it.
    quick = replace(refiner, blocks=lambda: peaks, hop_seconds=np.inf)
    worths = rng.exponential(size=(tuning.STARTS, *refiner.evidence.tags.shape))
    ends = [quick.refine(quick.contrasts(worth), tuning.TAGGED_ROUNDS) for worth in worths]
    shares = softmax([-end.loss / tuning.START_TEMPERATURE for end in ends]).astype(np.float32)
    return np.tensordot(shares, [end.sums for end in ends], 1)


def oddest_peaks(block: Block, hop_seconds: float) -> Block:
    """Keep a few rows of each instance, each averaged with its neighbours."""
    vectors = uniform_filter1d(
        block.vectors, odd_rows(tuning.SMOOTHING_SECONDS, hop_seconds), 1, mode="nearest"
    )
    oddness, nearby = squared_lengths(vectors), odd_rows(tuning.NEARBY_SECONDS, hop_seconds)
    oddness *= oddness == maximum_filter1d(oddness, nearby, axis=1)
    rows = np.argsort(-oddness, axis=1)[:, : tuning.PEAKS_PER_INSTANCE]
    rows = np.where(np.take_along_axis(oddness, rows, 1) > 0, rows, rows[:, :1])
    vetoes = [
        (instance, slice(place, place + 1), label)
        for instance, denied, label in block.vetoes
        for place, row in enumerate(rows[instance])
        if denied.start <= row < denied.stop
    ]
    return block._replace(vectors=np.take_along_axis(vectors, rows[..., None], 1), vetoes=vetoes)
