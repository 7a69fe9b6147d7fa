"""Saying how many more answers a missing figure needs, if they go as those so far did."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from weaksound.core.clips import Array
from weaksound.listening.audit.estimates import Estimate
from weaksound.listening.audit.evidence import Evidence
from weaksound.listening.audit.moments import DETECTED, SHARES

_ROUND_COUNTS = (2, 5, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 400, 500, 600, 700)
_ROUGH_DRAWS = 2000
_BEYOND_REACH = "more answers than the audit can ask for"


def needs_of_figures(evidence: Evidence, figures: Estimate, lowest_bin: int = 0) -> str:
    """Return what each of a row's empty figures needs; nothing if it has both."""
    needs = {
        name: _need_of(name, evidence, lowest_bin)
        for name in ("precision", "recall")
        if np.isnan(getattr(figures, name))
    }
    return "; ".join(f"{name}: {need}" for name, need in needs.items())


def needs_of_threshold(evidence: Evidence, precision: float) -> str:
    """Return what it would take to show that some threshold has a precision."""
    for future, need in _futures(evidence):
        if future.lowest_bin_with(precision) is not None:
            return f"threshold: {need}"
    return "threshold: more right detections, which more answers are unlikely to find"


def _need_of(figure: str, evidence: Evidence, lowest_bin: int) -> str:
    if figure == "precision" and not evidence.sizes[DETECTED]:
        return "a detection"
    for future, need in _futures(evidence):
        if not np.isnan(getattr(future.estimate(lowest_bin, _ROUGH_DRAWS), figure)):
            return need
    is_all_drawn = len(evidence.strata) == evidence.sizes.sum()
    return "a sound that is heard" if is_all_drawn else _BEYOND_REACH


def _futures(evidence: Evidence) -> Iterator[tuple[Evidence, str]]:
    """Yield the evidence after ever more of the class's open questions, and those in words."""
    ranks = pd.Series(evidence.strata).groupby(evidence.strata).cumcount().to_numpy()
    in_turn = np.argsort((ranks + 0.5) / SHARES[evidence.strata], kind="stable")
    still_open, expected = in_turn[np.isnan(evidence.answers[in_turn])], _expected(evidence)
    if not len(still_open):
        return
    for count in [*(count for count in _ROUND_COUNTS if count < len(still_open)), len(still_open)]:
        asked, answers = still_open[:count], evidence.answers.copy()
        answers[asked] = expected[asked]
        detections = (evidence.strata[asked] == DETECTED).sum()
        kinds = f"{detections} on detections and {count - detections} on other peaks"
        yield replace(evidence, answers=answers), f"about {count} more answers ({kinds})"


def _expected(evidence: Evidence) -> Array:
    """Give each moment the answer that is nearest by score in its stratum, or else the model's."""
    expected = (evidence.strata == DETECTED).astype(float)
    is_answered = ~np.isnan(evidence.answers)
    for stratum in np.unique(evidence.strata[is_answered]):
        is_in = evidence.strata == stratum
        distances = abs(evidence.scores[is_in, None] - evidence.scores[is_in & is_answered])
        expected[is_in] = evidence.answers[is_in & is_answered][distances.argmin(axis=1)]
    return np.asarray(expected)
