"""Finding which instances hold which class, by their likeness to the class's prototype.

A prototype is the mean of a class's sounds. A free classifier can account for a dozen tags by
learning any one sound of each recording. A mean cannot: only what they share survives in it.
"""

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.special import softmax

from weaksound.clips import Array
from weaksound.models.linear import tuning
from weaksound.models.linear.anchors import Anchors
from weaksound.models.linear.calibration import calibrate
from weaksound.models.linear.instances import Evidence
from weaksound.models.linear.projection import squared_lengths
from weaksound.models.linear.spool import Block, Spool


def locate(spool: Spool, evidence: Evidence, parts: int, hop_seconds: float) -> Array:
    """Return the (instances, classes) chance that each class is there.

    Each part is judged by the prototypes of the other parts, so that no sound vouches for itself.
    The first rounds take the best instance of each tagged bag. The others take in untagged bags.
    """
    sums = _contrasts(spool, evidence, parts, hop_seconds)
    anchors = [Anchors.of(spool, evidence, present=present) for present in (True, False)]
    for round_ in range(tuning.TAGGED_ROUNDS + tuning.INFERRED_ROUNDS):
        prototypes = sums.sum(axis=0) - sums
        prototypes /= np.linalg.norm(prototypes, axis=1, keepdims=True) + 1e-9
        scores = np.empty(evidence.known.shape, np.float32)
        for block in map(_stressed, spool.blocks()):
            scores[block.numbers] = _likeness(block, prototypes, anchors, hop_seconds).max(axis=1)
        if round_ < tuning.TAGGED_ROUNDS:
            chances = _best_of_tagged(scores, evidence)
        else:
            chances = calibrate(scores, evidence).posterior(scores, evidence)
        weights = np.where(evidence.tiles[:, None], chances, tuning.KNOWN_WEIGHT * chances)
        sums[:] = 0
        for block in map(_stressed, spool.blocks()):
            likeness = _likeness(block, prototypes, anchors, hop_seconds)
            attention = softmax(tuning.SHARPNESS * likeness.clip(-1), axis=1)
            sums[block.part] += block.weighted_sum(attention * weights[block.numbers, None])
    return chances


def _contrasts(spool: Spool, evidence: Evidence, parts: int, hop_seconds: float) -> Array:
    """Return (parts, dimensions, classes) sums of the odd sounds that tagged bags have more of."""
    tiles, tags = evidence.tiles, evidence.tags
    sizes = np.bincount(evidence.bag[tiles])
    signs = tuning.KNOWN_WEIGHT * (evidence.known > 0).astype(np.float32)
    # A tile counts for the classes of its bag and against the others, so that background cancels.
    signs[tiles] = (tags - sizes @ tags / sizes.sum())[evidence.bag[tiles]]
    sums = np.zeros((parts, spool.dimensions, tags.shape[1]), np.float32)
    for block in spool.blocks():
        lengths = np.sqrt(squared_lengths(block.vectors))
        peaks = lengths == maximum_filter1d(
            lengths, odd_rows(tuning.PEAK_SECONDS, hop_seconds), axis=1
        )
        weights = peaks * lengths ** (tuning.PEAK_POWER - 1)
        sums[block.part] += block.weighted_sum(weights[..., None] * signs[block.numbers, None])
    return sums


def _stressed(block: Block) -> Block:
    """Give odd sounds, whose vectors are long, more weight still."""
    vectors = block.vectors
    vectors *= np.sqrt(squared_lengths(vectors))[..., None]
    return block


def _likeness(block: Block, prototypes: Array, anchors: list[Anchors], hop_seconds: float) -> Array:
    """Return (instances, rows, classes) likeness, less the lead of the best class nearby."""
    likeness, (heard, denied) = block.times(prototypes[block.part]), anchors
    likeness += tuning.TOWARDS_ANCHOR * heard.lead(block, likeness)
    likeness -= tuning.AWAY_FROM_ANCHOR * denied.lead(block, likeness)
    likeness = uniform_filter1d(
        likeness, odd_rows(tuning.SMOOTHING_SECONDS, hop_seconds), 1, mode="nearest"
    )
    block.veto(likeness, tuning.DENIED_LIKENESS)
    best = maximum_filter1d(
        likeness.max(axis=2), odd_rows(tuning.COMPETITION_SECONDS, hop_seconds), axis=1
    )
    return np.asarray(2 * likeness - best[..., None])  # likeness − (best − likeness)


def _best_of_tagged(scores: Array, evidence: Evidence) -> Array:
    """Share each tag among its bag's instances, nearly all to the best."""
    scores, bag = scores[evidence.tiles], evidence.bag[evidence.tiles]
    weights = np.exp(tuning.SHARPNESS * (scores - evidence.by_bag(np.maximum, scores)[bag]))
    return evidence.targets(weights * (evidence.tags / evidence.by_bag(np.add, weights))[bag])


def odd_rows(seconds: float, hop_seconds: float) -> int:
    """Return the odd number of rows that is nearest to a duration."""
    return int(seconds / hop_seconds / 2) * 2 + 1
