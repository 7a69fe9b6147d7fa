"""Each class's prototype, and which instances are like it.

A prototype is the mean of a class's sounds. A free classifier can account for a dozen tags by
learning any one sound of each recording. A mean cannot: only what they share survives in it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.special import softmax

from weaksound.core.clips import Array
from weaksound.detector.linear import tuning
from weaksound.detector.linear.anchors import Anchors
from weaksound.detector.linear.calibration import calibrate
from weaksound.detector.linear.instances import Evidence
from weaksound.detector.linear.parts import EXEMPLARS_PART
from weaksound.detector.linear.spool import Block
from weaksound.features.projection import squared_lengths


class Round(NamedTuple):
    """What a round of refinement leaves."""

    sums: Array
    """(parts, dimensions, classes). Those of some parts add up to their prototypes."""
    chances: Array
    """(instances, classes)."""
    loss: float
    """Of the tags, if the round fitted a calibration to them."""


@dataclass(frozen=True)
class Refiner:
    """Each part is judged by the prototypes of the others, so that no sound vouches for itself."""

    blocks: Callable[[], Iterable[Block]]
    """Gives them `stressed`."""
    evidence: Evidence
    anchors: list[Anchors]
    hop_seconds: float

    def contrasts(self, worth: Array | float = 1) -> Array:
        """Return sums of the odd sounds that tagged bags have more of, by each tag's `worth`."""
        evidence, tiles, tags = self.evidence, self.evidence.tiles, self.evidence.tags
        sizes = np.bincount(evidence.bag[tiles])
        signs = tuning.KNOWN_WEIGHT * (evidence.known > 0).astype(np.float32)
        # A tile counts for the classes of its bag and against the others, so background cancels.
        signs[tiles] = (worth * (tags - sizes @ tags / sizes.sum()))[evidence.bag[tiles]]
        apart = odd_rows(tuning.PEAK_SECONDS, self.hop_seconds)

        def shares(block: Block) -> Array:
            lengths = np.sqrt(squared_lengths(block.vectors))
            peaks = lengths == maximum_filter1d(lengths, apart, axis=1)
            weights = peaks * lengths ** (tuning.PEAK_POWER / 2 - 1)  # stress has squared them
            return np.asarray(weights[..., None] * signs[block.numbers, None])

        return self._sums(shares)

    def refine(self, sums: Array, tagged_rounds: int) -> Round:
        """Return the last round.

        The first rounds take the best instance of each tagged bag. The others take in all bags.
        """
        for number in range(tagged_rounds + tuning.INFERRED_ROUNDS):
            last = self._round(sums, trusts_tags=number < tagged_rounds)
            sums = last.sums
        return last

    def _round(self, sums: Array, *, trusts_tags: bool) -> Round:
        evidence, prototypes = self.evidence, sums.sum(axis=0) - sums
        prototypes /= np.linalg.norm(prototypes, axis=1, keepdims=True) + 1e-9
        scores = np.empty(evidence.known.shape, np.float32)
        for block in self.blocks():
            likeness = _likeness(block, prototypes, self.anchors, self.hop_seconds)
            scores[block.numbers] = likeness.max(axis=1)
        if trusts_tags:
            chances, loss = _best_of_tagged(scores, evidence), np.inf
        else:
            calibration = calibrate(scores, evidence)
            chances, loss = calibration.posterior(scores, evidence), calibration.loss
        weights = np.where(evidence.tiles[:, None], chances, tuning.KNOWN_WEIGHT * chances)

        def shares(block: Block) -> Array:
            likeness = _likeness(block, prototypes, self.anchors, self.hop_seconds)
            attention = softmax(tuning.SHARPNESS * likeness.clip(-1), axis=1)
            return np.asarray(attention * weights[block.numbers, None])

        return Round(self._sums(shares), chances, loss)

    def _sums(self, shares: Callable[[Block], Array]) -> Array:
        """Add up each part's rows, by the (instances, rows, classes) `shares` of each block."""
        sums = [np.zeros((), np.float32)] * (EXEMPLARS_PART + 1)
        for block in self.blocks():
            sums[block.part] = sums[block.part] + block.weighted_sum(shares(block))
        return np.stack(np.broadcast_arrays(*sums))


def stressed(block: Block) -> Block:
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
