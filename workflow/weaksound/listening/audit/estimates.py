"""A class's precision and recall in an archive, from answers about a stratified random sample."""

from typing import NamedTuple

import numpy as np

from weaksound.core.clips import Array

_TAIL = 0.025
_DRAWS = 20_000
_UNANSWERED_COST = 0.7
"""An interval is about 2 / √n wide, plus the share of unanswered moments. This weighs the two."""


class Stratum(NamedTuple):
    """How many moments it has, and what the sample of them showed."""

    size: int
    yes: int = 0
    no: int = 0
    unanswered: int = 0

    @classmethod
    def of(cls, size: int, answers: Array) -> "Stratum":
        """Count the sample, given 1, 0 or NaN for each moment in the order of their lots.

        The sample is as many of the first as give the narrowest interval. An answer beyond it is
        not used, since it was not chosen at random from this stratum.
        """
        if np.isnan(answers).all():
            return cls(size)
        counts, gaps = np.arange(1, len(answers) + 1), np.isnan(answers).cumsum()
        sampling = np.sqrt((1 - counts / size) / counts)
        sample = answers[: 1 + (sampling + _UNANSWERED_COST * gaps / counts).argmin()]
        return cls(
            size, int((sample == 1).sum()), int((sample == 0).sum()), int(np.isnan(sample).sum())
        )

    @property
    def answers(self) -> int:
        """How many count."""
        return self.yes + self.no

    @property
    def sounds(self) -> float:
        """The estimate of how many of its moments hold the class; NaN without any answer."""
        if not self.answers:
            return np.nan if self.size else 0
        return self.size * self.yes / self.answers

    def bound(self, rng: np.random.Generator, *, upper: bool) -> Array:
        """Return draws of that number, whose quantiles are its exact hypergeometric limits.

        The unanswered moments count against the bound: as yes for the upper, and no for the lower.
        """
        yes = self.yes + self.unanswered * upper
        no = self.no + self.unanswered * (not upper)
        if (no if upper else yes) == 0:
            shares = np.full(_DRAWS, float(upper))
        else:
            shares = rng.beta(yes + upper, no + (not upper), _DRAWS)
        return np.asarray(yes + rng.binomial(self.size - yes - no, shares))


class Estimate(NamedTuple):
    """Each figure with its 95% interval. A figure that the answers do not give is NaN."""

    precision: float
    precision_low: float
    precision_high: float
    recall: float
    recall_low: float
    recall_high: float
    answers: int


def estimate(detected: Stratum, others: list[Stratum]) -> Estimate:
    """Return the figures of one class.

    The limits of recall join those of all strata, as melded intervals do (Fay, Proschan and
    Brittain, 2015). Nothing is assumed about a stratum beyond its own answers.
    """
    rng = np.random.default_rng(0)
    found_low, found_high = (detected.bound(rng, upper=upper) for upper in (False, True))
    missed_low, missed_high = (
        sum(stratum.bound(rng, upper=upper) for stratum in others) for upper in (False, True)
    )
    found, missed = detected.sounds, sum(stratum.sounds for stratum in others)
    size = detected.size or np.nan
    # Where there may be no sound at all, recall may be anything.
    lowest = found_low / np.maximum(found_low + missed_high, 1)
    highest = 1 - missed_low / np.maximum(found_high + missed_low, 1)
    return Estimate(
        found / size,
        float(np.quantile(found_low, _TAIL, method="lower") / size),
        float(np.quantile(found_high, 1 - _TAIL, method="higher") / size),
        found / (found + missed) if found + missed else np.nan,
        float(np.quantile(lowest, _TAIL, method="lower")),
        float(np.quantile(highest, 1 - _TAIL, method="higher")),
        detected.answers + sum(stratum.answers for stratum in others),
    )
