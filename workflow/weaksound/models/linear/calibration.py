"""From held-out scores to chances, when a class that is present may well go untagged.

A stretch holds a class with the chance σ(slope × score + offset). A bag holds it if any of its
stretches does, and is then tagged with the chance ρ.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from weaksound.clips import Array
from weaksound.models.linear.stretches import Evidence

# Standard deviations of the priors, on standardised scores: of the common slope, of a class's
# offset and log slope about the common ones, and of the logit of ρ.
_SLOPE, _OWN_OFFSET, _OWN_SLOPE, _TAG_CHANCE = 7, 1, 0.3, 4.5
_DOUBT = 2
"""Tags count as complete until the data say otherwise: ρ's prior is worth this many tags."""
_CERTAIN = 9


class Calibration(NamedTuple):
    """A slope and an offset for each class, and ρ."""

    slope: Array
    offset: Array
    tag_chance: float
    loss: float
    """The negative log posterior, by which two sets of scores compare."""

    def logits(self, scores: Array) -> Array:
        """Map (…, classes) scores."""
        return np.asarray(self.slope * scores + self.offset)

    def posterior(self, scores: Array, evidence: Evidence) -> Array:
        """Return the chance that each stretch holds each class, given its score and the labels."""
        logits, bag = self.logits(scores[evidence.tiles]), evidence.bag[evidence.tiles]
        present = -np.expm1(-_hazards(logits, evidence))
        untagged = (1 - self.tag_chance) / (1 - self.tag_chance * present)
        factors = np.where(evidence.tags, 1 / present, untagged)
        # A known moment accounts for the tag, which then says nothing of the other stretches.
        factors[evidence.by_bag(np.logical_or, evidence.known[evidence.tiles] > 0)] = 1
        return evidence.targets((expit(logits) * factors[bag]).clip(0, 1))


def calibrate(scores: Array, evidence: Evidence) -> Calibration:
    """Fit (stretches, classes) scores of models that have not learned from those stretches."""
    scores, classes = scores[evidence.tiles].astype(np.float64), scores.shape[1]
    centre = scores.mean(axis=0)
    spread = float((scores - centre).std()) + 1e-9
    standard = (scores - centre) / spread
    priors = np.repeat(
        [_SLOPE, np.inf, _TAG_CHANCE, _OWN_SLOPE, _OWN_OFFSET], [1, 1, 1, classes, classes]
    )

    def unpack(values: Array) -> tuple[Array, Array, Array, float]:
        factors, offsets = np.exp(values[3 : 3 + classes]), values[3 + classes :]
        return factors, values[0] * factors, values[1] + offsets, float(expit(values[2]))

    def objective(values: Array) -> tuple[float, Array]:
        factors, slopes, offsets, chance = unpack(values)
        loss, by_logit, by_chance = tag_loss(slopes * standard + offsets, chance, evidence)
        by_slope, by_offset = (by_logit * standard).sum(axis=0), by_logit.sum(axis=0)
        by_common = (
            by_slope @ factors,
            by_offset.sum(),
            (by_chance * chance - _DOUBT) * (1 - chance),
        )
        gradient = np.concatenate([by_common, by_slope * slopes, by_offset])
        loss += ((values / priors) ** 2).sum() / 2 - _DOUBT * np.log(chance)
        return loss, gradient + values / priors**2

    least = _CERTAIN if evidence.complete else -_CERTAIN
    start = [1, np.log((evidence.tags.sum() + 1) / scores.size) - 1, max(1, least)]
    found = minimize(
        objective,
        np.append(start, np.zeros(2 * classes)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(0, None), (None, None), (least, _CERTAIN), *[(-10, 10)] * (2 * classes)],
        options={"ftol": 1e-6, "maxiter": 100},
    )
    _, slopes, offsets, chance = unpack(found.x)
    return Calibration(slopes / spread, offsets - slopes * centre / spread, chance, found.fun)


def tag_loss(logits: Array, chance: float, evidence: Evidence) -> tuple[float, Array, float]:
    """Return the labels' negative log likelihood, and its slopes in the tiles' logits and in ρ."""
    tags, bag, sure = (
        evidence.tags,
        evidence.bag[evidence.tiles],
        evidence.known[evidence.tiles] > 0,
    )
    hazards = _hazards(logits, evidence)
    is_open = ~evidence.by_bag(np.logical_or, sure)
    absent = np.exp(-hazards) * is_open
    present = np.where(is_open, -np.expm1(-hazards), 1)
    untagged = absent + (1 - chance) * present
    loss = (
        np.logaddexp(0, -logits[sure]).sum()
        - np.log(np.where(tags, chance * present, untagged)).sum()
    )
    by_hazard = absent * np.where(tags, -1 / present, chance / untagged)
    by_chance = np.where(tags, -1 / chance, present / untagged).sum()
    return float(loss), expit(logits) * (by_hazard[bag] + sure) - sure, float(by_chance)


def _hazards(logits: Array, evidence: Evidence) -> Array:
    """Return −log of the chance that no stretch of a bag holds the class."""
    return evidence.by_bag(np.add, np.logaddexp(0, logits)) + 1e-12
