"""The audit's sample and intervals, against scipy and in simulated audits."""

import numpy as np
import pytest
from scipy.stats import beta, hypergeom, kstest

from weaksound.core.decoder import Decoder, Detection, Event
from weaksound.core.grid import Grid
from weaksound.listening.audit.estimates import Stratum, estimate
from weaksound.listening.audit.moments import SHARES, moments_in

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
    assert figures == (0.6, 0.6, 0.6, 0.75, 0.75, 0.75, 15)


def test_a_skipped_moment_counts_both_ways_and_a_far_answer_not_at_all():
    assert Stratum.of(99, np.array([1, 1, 0, NAN, 1, 1, 1, 0, *[NAN] * 30, 1])) == (99, 5, 2, 1)
    assert estimate(Stratum(4, yes=2, no=1, unanswered=1), [Stratum(0)])[1:3] == (0.5, 0.75)


@pytest.mark.parametrize("skips_hard_ones", [False, True])
def test_the_intervals_hold_the_truth_in_simulated_audits(skips_hard_ones):
    rng, held, widths = np.random.default_rng(0), [], []
    for _ in range(100):
        sizes, shares = [400, 1000, 4000, 20_000], [rng.uniform(0.2, 1), 0.1, 0.01, 0.001]
        truth = [rng.random(size) < share for size, share in zip(sizes, shares, strict=True)]
        strata = []
        for own, count in zip(truth, (20 * SHARES).round().astype(int), strict=True):
            answers = np.where(np.arange(len(own)) < count, own, NAN)
            answers[skips_hard_ones & ~own & (rng.random(len(own)) < 0.5)] = NAN
            strata.append(Stratum.of(len(own), answers))
        figures = estimate(strata[0], strata[1:])
        precision, recall = truth[0].mean(), truth[0].sum() / sum(own.sum() for own in truth)
        held.append([figures[1] <= precision <= figures[2], figures[4] <= recall <= figures[5]])
        widths.append(figures.precision_high - figures.precision_low)
    assert np.sum(held, axis=0).min() >= 90
    assert skips_hard_ones or np.mean(widths) <= 0.5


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
