"""What the answers on one class show, at the survey's threshold and at any higher one."""

from dataclasses import dataclass
from functools import cache, cached_property
from math import ceil

import numpy as np
from scipy.stats import hypergeom, nbinom

from weaksound.core.clips import Array
from weaksound.listening.audit.estimates import DRAWS, Estimate, Stratum, estimate, sample_length
from weaksound.listening.audit.moments import DETECTED, MOST_ASKED
from weaksound.listening.audit.sample import bin_of

_RISK = 0.01
"""Less than an interval's, since there are two ways to a threshold, and each page tries again."""
_LEAST_ANSWERS = 10
"""For a threshold. A few detections say little of it, even if the archive has no others."""
_FIRST_SHARE = 0.2
"""Of the sampled detections, in the first test. On fewer, one slip would end the search."""


@dataclass(frozen=True)
class Evidence:
    """The first three arrays have a value for each moment that was drawn, by lot."""

    strata: Array
    scores: Array
    answers: Array
    """1, 0 or NaN."""
    sizes: Array
    """Of the strata, in the whole archive."""
    event_scores: Array
    """How many of the archive's detections are in each bin of scores."""

    def estimate(self, lowest_bin: int = 0, draws: int = DRAWS) -> Estimate:
        """Return the figures if only the detections from a bin upwards are kept."""
        bins, answers = self._detections
        dropped = Stratum.of(int(self.event_scores[:lowest_bin].sum()), answers[bins < lowest_bin])
        others = [
            Stratum.of(size, self.answers[self._sample_of(stratum)])
            for stratum, size in enumerate(self.sizes.tolist())
            if stratum != DETECTED
        ]
        return estimate(self._kept(lowest_bin), [dropped, *others], draws)

    def at_precision(self, precision: float) -> tuple[int | None, Estimate]:
        """Return the lowest bin that is shown to have a precision, if any, and the figures there.

        Their counts are of the kept detections alone, since the threshold rests on those.
        """
        lowest_bin = self.lowest_bin_with(precision)
        figures = Estimate() if lowest_bin is None else self.estimate(lowest_bin)
        kept = self._kept(lowest_bin or 0)
        if lowest_bin is not None and kept.asked < kept.size:
            # A lucky sample is likelier to pass, so only the tested limit is claimed.
            figures = figures._replace(precision_low=precision)
        return lowest_bin, figures._replace(answers=kept.answers, unanswered=kept.unanswered)

    def lowest_bin_with(self, precision: float) -> int | None:
        """Test the survey's threshold; failing that, others from the highest down until one fails.

        The scores alone fix that order, so all of its tests together err no more often than one.
        """
        if _is_shown(precision, self._kept(0)):
            return 0
        falling = np.sort(self._detections[0])[::-1]
        counts = _counts_to_test(precision)
        counts = counts[(counts >= _FIRST_SHARE * len(falling)) & (counts <= len(falling))]
        lowest = None
        for candidate in falling[counts.astype(int) - 1].tolist():
            if not _is_shown(precision, self._kept(candidate)):
                break
            lowest = candidate
        return lowest

    def _sample_of(self, stratum: int) -> Array:
        places = np.flatnonzero(self.strata == stratum)
        return places[: sample_length(self.answers[places])]

    @cached_property
    def _detections(self) -> tuple[Array, Array]:
        """The bins and the answers of those that were asked about."""
        places = self._sample_of(DETECTED)
        return bin_of(self.scores[places]), self.answers[places]

    def _kept(self, lowest_bin: int) -> Stratum:
        """Those of a random sample that reach a score are a random sample of all that do."""
        bins, answers = self._detections
        return Stratum.of(int(self.event_scores[lowest_bin:].sum()), answers[bins >= lowest_bin])


def _is_shown(precision: float, kept: Stratum) -> bool:
    """Whether the exact 99% lower limit of some detections' precision reaches a value."""
    if kept.answers < _LEAST_ANSWERS:
        return False
    too_few_right = ceil(round(precision * kept.size, 6)) - 1
    return bool(hypergeom.sf(kept.yes - 1, kept.size, too_few_right, kept.asked) <= _RISK)


@cache
def _counts_to_test(precision: float) -> Array:
    """Return the fewest answers that show a precision in any archive, with 0, 1, 2 ... wrong."""
    noes = np.arange(1, MOST_ASKED[DETECTED])
    counts = noes + nbinom.ppf(1 - _RISK, noes, 1 - precision)
    return np.asarray(counts[counts >= _LEAST_ANSWERS])
