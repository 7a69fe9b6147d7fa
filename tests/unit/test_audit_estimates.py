"""The audit's sample and intervals, against scipy and in simulated audits."""

import runpy

import numpy as np
import pytest
from scipy.stats import beta, hypergeom, kstest

from helpers import ROOT
from weaksound.core.decoder import Decoder, Detection, Event
from weaksound.core.grid import Grid
from weaksound.listening.audit.estimates import Stratum, estimate, sample_length
from weaksound.listening.audit.evidence import Evidence
from weaksound.listening.audit.moments import moments_in
from weaksound.listening.audit.needs import needs_of_figures, needs_of_threshold
from weaksound.listening.audit.sample import SCORE_BINS, bin_of

NAN = np.nan


def test_in_a_large_stratum_the_limits_are_those_of_clopper_and_pearson():
    figures = estimate(Stratum(1_000_000, yes=12, no=3), [Stratum(0)])
    expected = 0.8, beta.ppf(0.025, 12, 4), beta.ppf(0.975, 13, 3)
    assert figures[:3] == pytest.approx(expected, abs=0.01)


def test_in_a_small_one_they_are_the_hypergeometric_limits():
    counts = np.arange(31)
    fits = (hypergeom.sf(8, 30, counts, 15) > 0.025) & (hypergeom.cdf(9, 30, counts, 15) > 0.025)
    figures = estimate(Stratum(30, yes=9, no=6), [Stratum(0)])
    assert [round(30 * limit) for limit in figures[1:3]] == counts[fits][[0, -1]].tolist()


def test_a_census_is_exact():
    figures = estimate(Stratum(10, yes=6, no=4), [Stratum(5, yes=2, no=3), Stratum(0)])
    assert figures == (0.6, 0.6, 0.6, 0.75, 0.75, 0.75, 15, 0)


@pytest.mark.parametrize(
    ("answers", "length"),
    [
        ([NAN, NAN], 0),
        ([1, 0, 1, NAN, NAN], 3),
        ([1, NAN, 1, 1, NAN, NAN], 5),  # one more may have been skipped at the end
        ([1, NAN, 1], 3),
        ([*[1] * 30, *[NAN] * 20, 1, NAN, NAN], 52),  # not cut where it looks best
        ([1, 0, *[NAN] * 21, 1, 1], 2),  # a far answer was not drawn
    ],
)
def test_the_sample_takes_in_every_skip(answers, length):
    assert sample_length(np.array(answers)) == length


def test_a_skipped_moment_counts_against_the_model_and_against_each_limit():
    figures = estimate(Stratum(20, yes=15, no=4, unanswered=1), [Stratum(9, 3, 5, unanswered=1)])
    assert figures == pytest.approx((15 / 20, 15 / 20, 16 / 20, 15 / 19, 15 / 19, 16 / 19, 27, 2))


def test_no_estimate_is_given_that_the_answers_cannot_carry():
    assert np.isnan(estimate(Stratum(1000, yes=49, no=5, unanswered=21), [Stratum(0)]).precision)
    assert np.isnan(estimate(Stratum(1000, yes=3), [Stratum(0)]).precision)
    figures = estimate(Stratum(1000, yes=70, no=5), [Stratum(50_000, no=25)])
    assert np.isnan(figures.recall)
    assert figures.recall_low < 0.2
    assert np.isnan(estimate(Stratum(1000, yes=70, no=5), [Stratum(50_000, 1, 1)]).recall)
    for yes in range(16):
        figures = estimate(Stratum(10**6, yes, 15 - yes), [Stratum(0)])
        assert figures.precision == pytest.approx(yes / 15)


def evidence_of(answers, detections, scores=None, peaks=0):
    """The first `answers` are given. Every detection is drawn, and up to 100 quiet peaks."""
    scores = np.random.default_rng(0).uniform(0.5, 1, detections) if scores is None else scores
    strata = np.repeat([0, 3], [detections, min(peaks, 100)])
    return Evidence(
        strata,
        np.pad(scores, (0, len(strata) - detections)),
        np.array([*answers, *[NAN] * (len(strata) - len(answers))]),
        np.array([detections, 0, 0, peaks]),
        np.bincount(bin_of(scores), minlength=SCORE_BINS),
    )


def test_a_threshold_needs_its_lower_limit_to_reach_the_precision():
    # With 449 right of 500, the first 40 are all right in 1.1% of samples, and 41 in 0.997%.
    assert evidence_of([1] * 40, 500).at_precision(0.9)[0] is None
    lowest, figures = evidence_of([1] * 41, 500).at_precision(0.9)
    assert (lowest, figures.precision_low, figures.answers) == (0, 0.9, 41)
    assert evidence_of([1] * 400, 500).at_precision(1)[0] is None
    assert evidence_of([1] * 500, 500).at_precision(1)[0] == 0


def test_thresholds_are_tested_downwards_until_one_fails():
    scores = np.linspace(0.9995, 0.5005, 500)[np.arange(500).reshape(-1, 5).T.ravel()]
    lowest, figures = evidence_of([1] * 70 + [0] * 30, 500, scores).at_precision(0.9)
    # 64 answers allow one wrong detection, and the next test, on 81, allows two.
    assert (lowest, figures.answers) == (int(scores[63] * 1000), 64)
    early_slips = [0, 0, *[1] * 93, *[0] * 5]
    assert evidence_of(early_slips, 500, scores).at_precision(0.9)[0] is None


def test_no_threshold_rests_on_a_handful_of_detections():
    census = evidence_of([1, 1, *[0] * 18], 20, np.linspace(0.99, 0.5, 20))
    assert census.at_precision(0.9)[0] is None
    assert "unlikely" in needs_of_threshold(census, 0.9)
    lowest, figures = evidence_of([1, 1], 2).at_precision(0.9)
    assert (lowest, figures.answers) == (None, 2)


def test_an_empty_figure_says_what_it_needs_and_that_is_enough():
    few = evidence_of([1] * 3, 500)
    assert needs_of_threshold(few, 0.9) == (
        "threshold: about 50 more answers (50 on detections and 0 on other peaks)"
    )
    assert needs_of_figures(few, few.estimate()).startswith("precision: about 10 more answers (10")
    assert evidence_of([1] * 13, 500).estimate().precision == 1
    for peaks, need in (
        (50, "about 30 more answers (0 on detections and 30 on other peaks)"),
        (10**5, "more answers than the audit can ask for"),
    ):
        unheard = evidence_of([1] * 10, 10, peaks=peaks)
        assert needs_of_figures(unheard, unheard.estimate()) == f"recall: {need}"
    enough = evidence_of([1] * 10 + [0] * 30, 10, peaks=50)
    assert needs_of_figures(enough, enough.estimate()) == ""
    nothing = evidence_of([0] * 5, 0, peaks=5)
    assert needs_of_figures(nothing, nothing.estimate()) == (
        "precision: a detection; recall: a sound that is heard"
    )


@pytest.mark.parametrize(
    ("case", "given"),
    [
        (((0.69, 0.69), 20, "wrong"), []),
        (((0.4, 1.4), 400, "at random", "at the end", 0.8, 1000, "dense"), ["precision"]),
        (((0.4, 1.4), 400, "none", "at the end", 0.8, 1000, "dense"), ["recall", "threshold"]),
    ],
)
def test_simulated_audits_hold_the_truth_and_give_figures(case, given):
    benchmark = runpy.run_path(str(ROOT / "benchmarks/audit.py"))
    outcome = benchmark["simulate"](benchmark["Case"](*case), audits=100)
    assert outcome.filter(like="_holds").min() >= 0.9
    assert outcome["precision_too_high"] <= 0.1
    for figure in given:
        assert outcome[f"{figure}_given"] >= 0.8


def test_twenty_answers_with_no_skips_give_an_interval_of_at_most_a_half():
    benchmark = runpy.run_path(str(ROOT / "benchmarks/audit.py"))
    outcome = benchmark["simulate"](benchmark["Case"]((0.69, 0.69), 20), audits=100)
    assert outcome["precision_width"] <= 0.5


def moments(steps, found=(), seed=0):
    decoder = Decoder.of(["dog"], np.array([0.5]))
    return moments_in(steps[:, None], Grid.of_step(0.5), len(steps) / 2, found, decoder, (seed, 0))


def test_an_event_is_one_moment_and_other_peaks_fall_into_strata_by_score():
    steps = np.zeros(40)
    steps[[0, 10, 12, 13, 20, 30]] = 0.001, 0.6, 0.9, 0.7, 0.2, 0.01
    found = moments(steps, [Detection(Event(5, 7, "dog"), 0.9)])
    rows = sorted(zip(found.seconds[found.scores > 0], found.strata[found.scores > 0], strict=True))
    assert rows == [(0.25, 3), (6.25, 0), (10.25, 1), (15.25, 2)]


def test_lots_are_uniform_whatever_the_score_and_outlast_a_small_shift():
    steps = np.random.default_rng(0).random(60_000) ** 8
    found = moments(steps)
    assert len(set(found.lots)) == len(found.lots) > 5000
    for stratum in (1, 2):
        assert kstest(found.lots[found.strata == stratum], "uniform").pvalue > 0.01
    one = np.where(np.arange(40) == 6, 0.4, np.linspace(0.01, 0, 40))
    lots = [own.lots[own.scores.argmax()] for own in map(moments, (one, np.roll(one, 1)))]
    assert lots[0] == lots[1] != moments(one, seed=1).lots[moments(one).scores.argmax()]
