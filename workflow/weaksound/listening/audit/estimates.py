"""A class's precision and recall in an archive, from answers about a stratified random sample.

A listener may skip for any reason, such as that the sound is doubtful. So an unanswered moment
counts against the model in an estimate, and against each limit of an interval.
"""

from math import ceil
from typing import NamedTuple

import numpy as np

from weaksound.core.clips import Array

_TAIL = 0.025
DRAWS = 20_000
_FURTHEST_LIMIT = 0.3
"""From an estimate that is given. Fifteen answers on detections always reach it."""
_MOST_IN_DOUBT = 0.15
"""What the moments in doubt may add to an estimate that is given."""
_LONGEST_GAP = 20
"""After more unanswered moments in a row, an answer was not drawn from this stratum."""


def sample_length(answers: Array) -> int:
    """Return how many of a stratum's moments were asked about, given 1, 0 or NaN for each by lot.

    The length must not be chosen for what it shows, so it takes in every answer up to a long gap.
    Skips after the last answer leave no trace, so it adds the mean number before an answer.
    """
    places = np.flatnonzero(~np.isnan(answers))
    gaps = np.diff(places, prepend=-1) - 1
    gaps = gaps[np.maximum.accumulate(gaps) <= _LONGEST_GAP]
    if not len(gaps):
        return 0
    return min(int(places[len(gaps) - 1]) + 1 + ceil(gaps.mean()), len(answers))


class Stratum(NamedTuple):
    """How many moments it has, and what the sample of them showed."""

    size: int
    yes: int = 0
    no: int = 0
    unanswered: int = 0

    @classmethod
    def of(cls, size: int, sample: Array) -> "Stratum":
        """Count a sample's 1, 0 and NaN."""
        return cls(
            size, int((sample == 1).sum()), int((sample == 0).sum()), int(np.isnan(sample).sum())
        )

    @property
    def answers(self) -> int:
        """How many count."""
        return self.yes + self.no

    @property
    def asked(self) -> int:
        """The length of its sample."""
        return self.answers + self.unanswered

    def less_one_yes(self) -> "Stratum":
        """Return it with a yes turned to a no, if that yes stands for other moments."""
        if not self.yes or self.asked == self.size:
            return self
        return self._replace(yes=self.yes - 1, no=self.no + 1)

    def sounds(self, *, upper: bool) -> float:
        """Estimate how many of its moments hold the class; NaN without any answer.

        The unanswered moments count as yes for the `upper` estimate, and as no for the lower.
        """
        if not self.answers:
            return np.nan if self.size else 0
        return self.size * (self.yes + self.unanswered * upper) / self.asked

    def bound(self, rng: np.random.Generator, draws: int, *, upper: bool) -> Array:
        """Return draws of that number, whose quantiles are its exact hypergeometric limits."""
        yes = self.yes + self.unanswered * upper
        no = self.no + self.unanswered * (not upper)
        if (no if upper else yes) == 0:
            shares = np.full(draws, float(upper))
        else:
            shares = rng.beta(yes + upper, no + (not upper), draws)
        return np.asarray(yes + rng.binomial(self.size - yes - no, shares))


class Estimate(NamedTuple):
    """Each figure with its 95% interval. A figure that the answers cannot carry is NaN."""

    precision: float = np.nan
    precision_low: float = np.nan
    precision_high: float = np.nan
    recall: float = np.nan
    recall_low: float = np.nan
    recall_high: float = np.nan
    answers: int = 0
    unanswered: int = 0


def estimate(detected: Stratum, others: list[Stratum], draws: int = DRAWS) -> Estimate:
    """Return the figures of one class.

    The limits of recall join those of all strata, as melded intervals do (Fay, Proschan and
    Brittain, 2015). Nothing is assumed about a stratum beyond its own answers.
    """
    rng = np.random.default_rng(0)
    found_low, found_high = (detected.bound(rng, draws, upper=upper) for upper in (False, True))
    missed_low, missed_high = (
        sum(stratum.bound(rng, draws, upper=upper) for stratum in others) for upper in (False, True)
    )
    size = detected.size or np.nan
    precisions = [detected.sounds(upper=upper) / size for upper in (False, True)]
    # One yes among the quiet peaks may stand for thousands of sounds, so it is in doubt too.
    doubted = [stratum.less_one_yes() for stratum in others]
    recalls = [_recall(detected, others, upper=False), _recall(detected, doubted, upper=True)]
    # Where there may be no sound at all, recall may be anything.
    lowest = found_low / np.maximum(found_low + missed_high, 1)
    highest = 1 - missed_low / np.maximum(found_high + missed_low, 1)
    return Estimate(
        *_with_limits(precisions, found_low / size, found_high / size),
        *_with_limits(recalls, lowest, highest),
        answers=sum(stratum.answers for stratum in (detected, *others)),
        unanswered=sum(stratum.unanswered for stratum in (detected, *others)),
    )


def _recall(detected: Stratum, others: list[Stratum], *, upper: bool) -> float:
    found = detected.sounds(upper=upper)
    missed = sum(stratum.sounds(upper=not upper) for stratum in others)
    return found / (found + missed) if found + missed else np.nan


def _with_limits(estimates: list[float], lows: Array, highs: Array) -> tuple[float, float, float]:
    """Return the lower of two estimates, if the answers carry it; and the limits of some draws."""
    least, most = estimates
    low = float(np.quantile(lows, _TAIL, method="lower"))
    high = float(np.quantile(highs, 1 - _TAIL, method="higher"))
    in_doubt, below, above = np.round([most - least, least - low, high - least], 6)
    is_carried = in_doubt <= _MOST_IN_DOUBT and max(below, above) <= _FURTHEST_LIMIT
    return least if is_carried else np.nan, low, high
