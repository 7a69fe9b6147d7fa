"""How often an audit's intervals hold the truth, and how often it gives a figure at all.

    python benchmarks/audit.py [--audits 500] [--seed 1]

Each audit makes up one class's moments, draws them in a random order, and has a listener answer
the first questions. The library's own code then gives the figures. The listener skips, but never
gives a wrong answer.
"""

import argparse
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from weaksound.core.clips import Array
from weaksound.listening.audit.estimates import Estimate
from weaksound.listening.audit.evidence import Evidence
from weaksound.listening.audit.moments import DETECTED, MOST_ASKED, SHARES
from weaksound.listening.audit.sample import SCORE_BINS, bin_of

TARGET = 0.9
PAGE = 20
"""The questions on one class, of five, that a page asks."""
PEAKS = {"sparse": np.array([2.5, 10, 50]), "dense": np.array([0.5, 0.5, 1])}
"""In each of the other strata, for each detection."""
SHARES_OF_MISSED = np.array([0.6, 0.3, 0.1])

SKIPS: dict[str, Callable[[Array, Array], Array]] = {
    "none": lambda is_right, scores: np.zeros(len(scores)),
    "at random": lambda is_right, scores: np.full(len(scores), 0.1),
    "hard": lambda is_right, scores: np.where(is_right, 0.05, 0.8),
    "wrong": lambda is_right, scores: np.where(is_right, 0, 1),
    "right": lambda is_right, scores: np.where(is_right, 0.3, 0),
    "faint": lambda is_right, scores: np.where(scores < 0.6, 0.5, 0),
}
"""The chance of a skip, by whether the model is right about a moment, and by its score."""


class Case(NamedTuple):
    """A class, and a listener."""

    precision: tuple[float, float]
    """At the lowest score and at the highest. It is linear between them, and at most 1."""
    questions: int
    skips: str = "none"
    stops: str = "at the end"
    """Or after ten "yeses" in a row, or on the first page that gives a "threshold"."""
    recall: float = 0.58
    detections: int = 1000
    peaks: str = "sparse"


CASES = [
    Case((0.69, 0.69), 20),
    Case((0.69, 0.69), 100),
    Case((0.69, 0.69), 100, "at random"),
    Case((0.69, 0.69), 100, "hard"),
    Case((0.69, 0.69), 20, "wrong"),
    Case((0.69, 0.69), 100, "wrong"),
    Case((0.3, 0.3), 100, "wrong"),
    Case((0.69, 0.69), 100, "right"),
    Case((0.69, 0.69), 100, "wrong", stops="yeses"),
    Case((0.89, 0.89), 100, "wrong"),
    Case((0.895, 0.895), 400, detections=100_000),
    Case((0.895, 0.895), 600, stops="threshold", detections=100_000),
    Case((0.93, 0.93), 400),
    Case((0.98, 0.98), 100, recall=0.9),
    Case((0.98, 0.98), 400, "wrong", recall=0.9, peaks="dense"),
    Case((0.69, 0.69), 400, "wrong", peaks="dense"),
    Case((0.69, 0.69), 400, "at random", peaks="dense"),
    Case((0.4, 1.4), 100),
    Case((0.4, 1.4), 400, "faint"),
    Case((0.4, 1.4), 400, recall=0.8, peaks="dense"),
    Case((0.6, 1), 600, "hard", peaks="dense"),
    Case((0.4, 1.4), 100, detections=60, peaks="dense"),
    Case((0.4, 1.4), 800, recall=0.8, detections=100_000),
]


class Archive:
    """One class's moments, and the truth about them."""

    def __init__(self, case: Case, rng: np.random.Generator) -> None:
        heights = rng.random(case.detections)
        self.scores = 0.5 + heights / 2
        self.is_right = rng.random(case.detections) < np.interp(heights, [0, 1], case.precision)
        peaks = (PEAKS[case.peaks] * case.detections).astype(int)
        missed = self.is_right.sum() * (1 / case.recall - 1) * SHARES_OF_MISSED
        missed = rng.binomial(peaks, np.minimum(missed / peaks, 1))
        self.sounds = self.is_right.sum() + missed.sum()
        self.sizes = np.array([case.detections, *peaks])
        drawn = np.minimum(self.sizes, MOST_ASKED)
        self.strata = np.repeat(range(len(drawn)), drawn)
        is_missed = [
            rng.choice(size, count, replace=False) < sounds
            for size, count, sounds in zip(peaks, drawn[1:], missed, strict=True)
        ]
        self.is_sound = np.concatenate([self.is_right[: drawn[0]], *is_missed])
        self.drawn_scores = np.concatenate([self.scores[: drawn[0]], np.zeros(drawn[1:].sum())])
        ranks = np.concatenate([np.arange(count) for count in drawn])
        self.in_turn = np.argsort((ranks + 0.5) / SHARES[self.strata], kind="stable")

    def evidence(self, responses: Array, questions: int) -> Evidence:
        """Return what the audit knows after some questions."""
        answers = responses.copy()
        answers[self.in_turn[questions:]] = np.nan
        event_scores = np.bincount(bin_of(self.scores), minlength=SCORE_BINS)
        return Evidence(self.strata, self.drawn_scores, answers, self.sizes, event_scores)

    def truth(self, lowest_bin: int) -> tuple[float, float]:
        """Return the precision and the recall at a threshold."""
        is_right = self.is_right[bin_of(self.scores) >= lowest_bin]
        return is_right.mean(), is_right.sum() / self.sounds


def listen(case: Case, archive: Archive, rng: np.random.Generator) -> Evidence:
    """Return the evidence where the listener stops."""
    is_right = archive.is_sound == (archive.strata == DETECTED)
    is_skipped = rng.random(len(is_right)) < SKIPS[case.skips](is_right, archive.drawn_scores)
    responses = np.where(is_skipped, np.nan, archive.is_sound)
    if case.stops == "yeses":
        turns = np.flatnonzero(archive.strata[archive.in_turn] == DETECTED)
        yeses = np.convolve(responses[archive.in_turn[turns]] == 1, np.ones(10))[: len(turns)]
        return archive.evidence(responses, min([case.questions, *turns[yeses == 10] + 1]))
    if case.stops == "threshold":
        for questions in range(PAGE, case.questions, PAGE):
            evidence = archive.evidence(responses, questions)
            if evidence.lowest_bin_with(TARGET) is not None:
                return evidence
    return archive.evidence(responses, case.questions)


def holds(figures: Estimate, precision: float, recall: float) -> tuple[bool, bool]:
    """Return whether each interval holds its true value."""
    slack = 1e-9
    return (
        figures.precision_low - slack <= precision <= figures.precision_high + slack,
        figures.recall_low - slack <= recall <= figures.recall_high + slack,
    )


def audit(case: Case, rng: np.random.Generator) -> dict[str, float]:
    """Return one audit's outcome. An error is NaN where no figure was given."""
    archive = Archive(case, rng)
    evidence = listen(case, archive, rng)
    figures, (precision, recall) = evidence.estimate(), archive.truth(0)
    precision_holds, recall_holds = holds(figures, precision, recall)
    lowest_bin, at_threshold = evidence.at_precision(TARGET)
    threshold_holds = threshold_recall_holds = True
    if lowest_bin is not None:
        truth = archive.truth(lowest_bin)
        threshold_holds, threshold_recall_holds = holds(at_threshold, *truth)
        threshold_holds &= truth[0] >= TARGET
    return {
        "precision_holds": precision_holds,
        "precision_width": figures.precision_high - figures.precision_low,
        "precision_given": not np.isnan(figures.precision),
        "precision_error": figures.precision - precision,
        "precision_too_high": figures.precision - precision > 0.1,
        "recall_holds": recall_holds,
        "recall_given": not np.isnan(figures.recall),
        "recall_error": figures.recall - recall,
        "threshold_holds": threshold_holds,
        "threshold_recall_holds": threshold_recall_holds,
        "threshold_given": lowest_bin is not None,
    }


def simulate(case: Case, audits: int, seed: int = 0) -> pd.Series:
    """Return the mean outcome. A threshold that is not given claims nothing, and so holds."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame([audit(case, rng) for _ in range(audits)]).mean()


def main() -> None:
    """Print a row for each case."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--audits", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    outcomes = pd.DataFrame([simulate(case, options.audits, options.seed) for case in CASES])
    print(pd.DataFrame(CASES).join(outcomes.round(3)).to_string(index=False))


if __name__ == "__main__":
    main()
