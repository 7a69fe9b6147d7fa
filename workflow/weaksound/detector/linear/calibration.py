"""From held-out scores to chances, when a class that is present may well go untagged.

An instance holds a class with the chance σ(slope × score + offset). A bag holds it if any of its
instances does, and is then tagged with the chance ρ.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from weaksound.core.clips import Array
from weaksound.detector import tuning
from weaksound.detector.linear.instances import Evidence

_CERTAIN = 9
"""The logit of ρ stays within this bound, and has this value where no tag is missing."""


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
        """Return the chance that each instance holds each class, given its score and the labels."""
        logits, bag = self.logits(scores[evidence.tiles]), evidence.bag[evidence.tiles]
        present = -np.expm1(-_hazards(logits, evidence))
        untagged = (1 - self.tag_chance) / (1 - self.tag_chance * present)
        # By Bayes's rule, the label multiplies an instance's chance by P(label | held) / P(label).
        factors = np.where(evidence.tags, 1 / present, untagged)
        # A timed label accounts for the tag, which then says nothing of the other instances.
        factors[evidence.by_bag(np.logical_or, evidence.known[evidence.tiles] > 0)] = 1
        return evidence.targets((expit(logits) * factors[bag]).clip(0, 1))


def calibrate(scores: Array, evidence: Evidence, tag_chance: float | None = None) -> Calibration:
    """Fit (instances, classes) scores of models that have not learned from those instances.

    ρ is fitted too, unless it is given.
    """
    from scipy.optimize import minimize  # late, since `predict` would wait for it in vain

    scores, classes = scores[evidence.tiles].astype(np.float64), scores.shape[1]
    centre = scores.mean(axis=0)
    spread = float((scores - centre).std()) + 1e-9
    standard = (scores - centre) / spread
    # The values are the common slope, the common offset and the logit of ρ. Then come each class's
    # log factor on that slope, and each class's addition to that offset.
    priors = np.concatenate(
        [
            [tuning.COMMON_SLOPE_PRIOR, np.inf, tuning.TAG_CHANCE_PRIOR],
            np.full(classes, tuning.CLASS_SLOPE_PRIOR),
            np.full(classes, tuning.CLASS_OFFSET_PRIOR),
        ]
    )

    def unpack(values: Array) -> tuple[Array, Array, Array, float]:
        factors, offsets = np.exp(values[3 : 3 + classes]), values[3 + classes :]
        return factors, values[0] * factors, values[1] + offsets, float(expit(values[2]))

    def objective(values: Array) -> tuple[float, Array]:
        """Return the negative log posterior, and its gradient.

        With the values a, b, r, u_c and v_c, in that order, and the standardised scores s:

            logit = a exp(u_c) s + b + v_c,  ρ = σ(r)
            loss = tag_loss + Σ (value / prior)² / 2 − PRIOR_TAGS log ρ

        Let S_c = Σ s ∂tag_loss/∂logit and O_c = Σ ∂tag_loss/∂logit, over the tiles. Then, beside
        each value's own value / prior²:

            ∂/∂a = Σ_c S_c exp(u_c),  ∂/∂u_c = S_c a exp(u_c),  ∂/∂b = Σ_c O_c,  ∂/∂v_c = O_c
            ∂/∂r = (ρ ∂tag_loss/∂ρ − PRIOR_TAGS) (1 − ρ)
        """
        factors, slopes, offsets, chance = unpack(values)
        loss, by_logit, by_chance = tag_loss(slopes * standard + offsets, chance, evidence)
        by_slope, by_offset = (by_logit * standard).sum(axis=0), by_logit.sum(axis=0)
        by_common = (
            by_slope @ factors,
            by_offset.sum(),
            (by_chance * chance - tuning.PRIOR_TAGS) * (1 - chance),
        )
        gradient = np.concatenate([by_common, by_slope * slopes, by_offset])
        loss += ((values / priors) ** 2).sum() / 2 - tuning.PRIOR_TAGS * np.log(chance)
        return loss, gradient + values / priors**2

    least, most = _CERTAIN if evidence.complete else -_CERTAIN, _CERTAIN
    if tag_chance is not None:
        least = most = logit(tag_chance)
    start = [1, np.log((evidence.tags.sum() + 1) / scores.size) - 1, np.clip(1, least, most)]
    found = minimize(
        objective,
        np.append(start, np.zeros(2 * classes)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(0, None), (None, None), (least, most), *[(-10, 10)] * (2 * classes)],
        options={"ftol": 1e-6, "maxiter": 100},
    )
    _, slopes, offsets, chance = unpack(found.x)
    return Calibration(slopes / spread, offsets - slopes * centre / spread, chance, found.fun)


def tag_loss(logits: Array, chance: float, evidence: Evidence) -> tuple[float, Array, float]:
    """Return the labels' negative log likelihood, and its slopes in the tiles' logits and in ρ.

    For one bag and one class, where z_i are the logits of its tiles:

        hazard = Σ_i log(1 + exp z_i),  absent = exp(−hazard),  present = 1 − absent
        P(tagged) = ρ present,  P(untagged) = absent + (1 − ρ) present

    The loss is −log of whichever happened. Since ∂hazard/∂z_i = σ(z_i):

                  ∂loss/∂z_i                        ∂loss/∂ρ
        tagged    −σ(z_i) absent / present          −1 / ρ
        untagged  σ(z_i) ρ absent / P(untagged)     present / P(untagged)

    A tile that is known to hold the class makes present = 1 for its bag. It adds −log σ(z_i) to the
    loss, and σ(z_i) − 1 to its own slope.
    """
    tags, bag = evidence.tags, evidence.bag[evidence.tiles]
    sure = evidence.known[evidence.tiles] > 0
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
    """Return −log of the chance that no instance of a bag holds the class."""
    return evidence.by_bag(np.add, np.logaddexp(0, logits)) + 1e-12
