import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import average_precision_score

from weaksound.evaluation.bootstrap import bootstrap, resample_cells
from weaksound.evaluation.metrics import mean_average_precision
from weaksound.evaluation.thresholds import choose_thresholds


def test_mean_average_precision_by_hand_skips_absent_classes():
    truth = np.array([[1, 0, 0], [0, 1, 0], [1, 0, 0]], bool)
    scores = np.array([[0.9, 0.1, 0.5], [0.8, 0.9, 0.5], [0.7, 0.2, 0.5]])
    assert mean_average_precision(truth, scores) == pytest.approx(((1 + 2 / 3) / 2 + 1) / 2)


@given(seed=st.integers(0, 1000))
def test_average_precision_is_scikit_learns_also_with_ties(seed):
    rng = np.random.default_rng(seed)
    truth, scores = rng.random((30, 3)) < 0.3, rng.integers(8, size=(30, 3)) / 8
    truth[0] = True
    expected = average_precision_score(truth, scores)
    assert mean_average_precision(truth, scores) == pytest.approx(expected)


def test_intervals_cover_the_spread_between_repeats():
    """Every recording agrees, so all of the variance is the repeats': s² / n."""
    right = [0, 1] * 8
    rows = [
        {"model": "m", "fold": 0, "repeat": repeat, "group": clip, "correct": correct}
        for repeat, correct in enumerate(right)
        for clip in range(5)
    ]
    cells, samples = resample_cells(pd.DataFrame(rows), np.random.default_rng(0))
    assert (cells["recordings"][0], samples[0, 0]) == (5, 50)
    assert samples[1:].std() == pytest.approx(100 * stats.sem(right), rel=0.05)


def resampled(groups, **correct):
    tables = [pd.DataFrame({"model": m, "group": groups, "correct": c}) for m, c in correct.items()]
    return bootstrap(pd.concat(tables), paired_on=[], rng=np.random.default_rng(0))


def test_intervals_match_the_binomial_and_differences_are_paired():
    rank = np.arange(400)
    intervals, differences = resampled(rank, a=rank < 200, b=rank < 212)
    assert intervals[["accuracy", "recordings"]].to_numpy().tolist() == [[50, 400], [53, 400]]
    for row, share in ((intervals.iloc[0], 0.5), (differences.iloc[0], 0.03)):
        expected = np.array(stats.binom.interval(0.95, 400, share)) / 4
        np.testing.assert_allclose([row["low"], row["high"]], expected, atol=0.5)
    assert differences.iloc[0][["model", "baseline", "difference"]].tolist() == ["b", "a", 3]


def test_a_group_is_resampled_whole():
    rank = np.arange(400)
    (row,) = resampled(rank // 16, a=rank < 192)[0].itertuples()
    expected = np.array(stats.binom.interval(0.95, 25, 0.48)) * 4
    np.testing.assert_allclose([row.low, row.high], expected, atol=4)


def test_differences_are_taken_cell_by_cell_and_then_averaged():
    rows = [
        {"model": model, "n_lbl": n_lbl, "group": str(clip), "correct": clip < right}
        for model, n_lbl, right in (("b", 1, 2), ("b", 5, 6), ("a", 5, 7), ("a", 1, 5))
        for clip in range(10)
    ]
    _, table = bootstrap(pd.DataFrame(rows), paired_on=["n_lbl"], rng=np.random.default_rng(0))
    assert dict(zip(table["n_lbl"].fillna(0), table["difference"], strict=True)) == {
        1: 30,
        5: 10,
        0: 20,
    }


@pytest.mark.parametrize("tagged_share", [1, 0.3])
def test_thresholds_separate_presence_however_many_tags_are_missing(tagged_share):
    rng = np.random.default_rng(0)
    present = rng.random((2000, 1)) < 0.3
    scores = np.where(present, 0.7, 0.1) + rng.uniform(0, 0.2, present.shape)
    (threshold,) = choose_thresholds(scores, present & (rng.random(present.shape) < tagged_share))
    assert 0.3 < threshold < 0.7
