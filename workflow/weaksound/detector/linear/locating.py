"""Finding which instances hold which class, by each class's prototype: the mean of its sounds.

A free classifier can account for a dozen tags by learning any one sound of each recording. A mean
cannot: only what they share survives in it. With x_ik the oddest sounds of instance i, each round:

    likeness_ikc = m_c·x_ik / ‖m_c‖, more near a known sound of c, less the best class's lead
    chance_ic    = the posterior of max_k likeness_ikc, given the tags
    m_c          = Σ_ik chance_ic softmax_k(SHARPNESS likeness_ikc) x_ik

Each part is judged by the prototypes of the others, so that no sound vouches for itself.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.special import softmax

from weaksound.core.clips import Array
from weaksound.detector import tuning
from weaksound.detector.heads import odd_rows
from weaksound.detector.linear.calibration import calibrate
from weaksound.detector.linear.instances import Evidence
from weaksound.detector.linear.spool import Block, Spool
from weaksound.features.projection import squared_lengths


class _Round(NamedTuple):
    sums: Array
    """(parts, dimensions, classes). Those of some parts add up to their prototypes."""
    chances: Array
    loss: float
    """Of the tags, if the round fitted a calibration to them."""


def locate(spool: Spool, evidence: Evidence, hop_seconds: float, rng: np.random.Generator) -> Array:
    """Return the (instances, classes) chance that each class is there."""
    peaks = [oddest_peaks(block, hop_seconds) for block in spool.blocks()]
    refiner = _Refiner(peaks, evidence, _known_sounds(spool, evidence))
    # A tag on a single instance leaves little doubt about where its class is.
    is_ambiguous = evidence.tiles.sum() >= 2 * len(evidence.tags)
    if not is_ambiguous or evidence.known.size > tuning.MOST_FOR_SEVERAL_STARTS:
        return refiner.from_start(worth=1).chances
    worths = rng.exponential(size=(tuning.STARTS, *evidence.tags.shape))
    ends = [refiner.from_start(worth) for worth in worths]
    shares = softmax([-end.loss / tuning.START_TEMPERATURE for end in ends]).astype(np.float32)
    return refiner.round(np.tensordot(shares, [end.sums for end in ends], 1)).chances


def oddest_peaks(block: Block, hop_seconds: float) -> Block:
    """Keep a few rows of each instance, each averaged with its neighbours.

    Odd sounds, whose vectors are long, are first given more weight still.
    """
    stressed = block.vectors * np.sqrt(squared_lengths(block.vectors))[..., None]
    vectors = uniform_filter1d(
        stressed, odd_rows(tuning.BRIEF_SECONDS, hop_seconds), 1, mode="nearest"
    )
    oddness, apart = squared_lengths(vectors), odd_rows(tuning.PEAK_SECONDS, hop_seconds)
    oddness *= oddness == maximum_filter1d(oddness, apart, axis=1)
    rows = np.argsort(-oddness, axis=1)[:, : tuning.PEAKS_PER_INSTANCE]
    rows = np.where(np.take_along_axis(oddness, rows, 1) > 0, rows, rows[:, :1])
    vetoes = [
        (instance, slice(place, place + 1), label)
        for instance, denied, label in block.vetoes
        for place, row in enumerate(rows[instance])
        if denied.start <= row < denied.stop
    ]
    return block._replace(vectors=np.take_along_axis(vectors, rows[..., None], 1), vetoes=vetoes)


def _known_sounds(spool: Spool, evidence: Evidence) -> dict[int, Array]:
    """Return the (dimensions, sounds) directions of each class's exemplar and timed labels."""
    is_known, known = (evidence.known > 0) & ~evidence.tiles[:, None], {}
    for label in np.flatnonzero(is_known.any(axis=0)).tolist():
        sounds = map(spool.vectors_of, np.flatnonzero(is_known[:, label])[: tuning.MOST_KNOWN])
        totals = np.column_stack([squared_lengths(rows) ** 2 @ rows for rows in sounds])
        known[label] = totals / (np.linalg.norm(totals, axis=0) + 1e-9)
    return known


@dataclass(frozen=True)
class _Refiner:
    peaks: list[Block]
    evidence: Evidence
    known: dict[int, Array]

    def from_start(self, worth: Array | float) -> _Round:
        """Begin with the odd sounds that tagged bags have more of, by each tag's `worth`."""
        evidence, tiles, tags = self.evidence, self.evidence.tiles, self.evidence.tags
        sizes = np.bincount(evidence.bag[tiles])
        signs = tuning.KNOWN_WEIGHT * (evidence.known > 0).astype(np.float32)
        # A tile counts for the classes of its bag and against the others, so background cancels.
        signs[tiles] = (worth * (tags - sizes @ tags / sizes.sum()))[evidence.bag[tiles]]
        sums = self._sums(
            lambda block: (
                np.sqrt(squared_lengths(block.vectors))[..., None] * signs[block.numbers, None]
            )
        )
        for number in range(tuning.TAGGED_ROUNDS + tuning.INFERRED_ROUNDS):
            last = self.round(sums, trusts_tags=number < tuning.TAGGED_ROUNDS)
            sums = last.sums
        return last

    def round(self, sums: Array, *, trusts_tags: bool = False) -> _Round:
        """Take the best instance of each tagged bag if it `trusts_tags`, and else all bags."""
        evidence, prototypes = self.evidence, sums.sum(axis=0) - sums
        prototypes /= np.linalg.norm(prototypes, axis=1, keepdims=True) + 1e-9

        def likeness(block: Block) -> Array:
            products = block.times(prototypes[block.part])
            for label, sounds in self.known.items():
                nearer = block.times(sounds).max(axis=2) - products[..., label]
                products[..., label] += tuning.TOWARDS_KNOWN * nearer.clip(0)
            block.veto(products, tuning.DENIED_LIKENESS)
            return np.asarray(products - (products.max(axis=2, keepdims=True) - products))

        scores = np.empty(evidence.known.shape, np.float32)
        for block in self.peaks:
            scores[block.numbers] = likeness(block).max(axis=1)
        if trusts_tags:
            chances, loss = _best_of_tagged(scores, evidence), np.inf
        else:
            calibration = calibrate(scores, evidence)
            chances, loss = calibration.posterior(scores, evidence), calibration.loss
        weights = np.where(evidence.tiles[:, None], chances, tuning.KNOWN_WEIGHT * chances)

        def shares(block: Block) -> Array:
            attention = softmax(tuning.SHARPNESS * likeness(block).clip(-1), axis=1)
            return np.asarray(attention * weights[block.numbers, None])

        return _Round(self._sums(shares), chances, loss)

    def _sums(self, shares: Callable[[Block], Array]) -> Array:
        """Add up each part's rows, by the (instances, rows, classes) `shares` of each block."""
        sums = [np.zeros((), np.float32)] * (tuning.PARTS + 1)
        for block in self.peaks:
            sums[block.part] = sums[block.part] + block.weighted_sum(shares(block))
        return np.stack(np.broadcast_arrays(*sums))


def _best_of_tagged(scores: Array, evidence: Evidence) -> Array:
    """Share each tag among its bag's instances, nearly all to the best."""
    scores, bag = scores[evidence.tiles], evidence.bag[evidence.tiles]
    weights = np.exp(tuning.SHARPNESS * (scores - evidence.by_bag(np.maximum, scores)[bag]))
    return evidence.targets(weights * (evidence.tags / evidence.by_bag(np.add, weights))[bag])
