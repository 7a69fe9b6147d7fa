"""What held-out scores say about models and tags."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu
from sklearn.metrics import average_precision_score, roc_auc_score

from weaksound.core.grid import Grid
from weaksound.evaluation.metrics import weighted_precisions
from weaksound.evaluation.skill import shows_skill
from weaksound.listening.suspect_order import questions
from weaksound.models.shared.ranking import areas_under_roc
from weaksound.tagging.measures import precision_tables
from weaksound.tagging.suspects import best_moments, suspects

VERDICTS = pd.DataFrame(
    {"path": ["y", "z"], "class": "dog", "onset": 1.5, "offset": 1.5, "present": [True, False]}
)


def test_weighted_precision_and_auc_are_scikit_learns_also_with_ties():
    rng = np.random.default_rng(0)
    truth, scores = rng.random((40, 2)) < 0.4, rng.integers(8, size=(40, 2)) / 8
    counts = rng.integers(3, size=(5, 40))
    expected = [
        average_precision_score(truth, scores, average=None, sample_weight=c) for c in counts
    ]
    np.testing.assert_allclose(weighted_precisions(truth, scores, counts), expected, rtol=1e-5)
    np.testing.assert_allclose(
        areas_under_roc(truth, scores), roc_auc_score(truth, scores, average=None)
    )


@pytest.mark.parametrize(("tags", "level"), [(4, 0.02), (20, 0.05)])
def test_skill_is_scipys_rank_test(tags, level):
    truth = np.tile(np.arange(60)[:, None] < tags, 300)
    scores = np.random.default_rng(0).standard_normal(truth.shape) + 0.6 * truth
    test = mannwhitneyu(scores[:tags], scores[tags:], False, "greater", method="asymptotic")
    np.testing.assert_array_equal(shows_skill(truth, scores), test.pvalue < level)
    assert not shows_skill(np.array([[True, False]] * 9), np.eye(9, 2)).any()


def test_folds_are_pooled_where_their_mean_would_flatter():
    """Each fold ranks its one tag first, but on scales that do not agree."""
    held_out = pd.DataFrame(
        {
            "path": list("wxyz"),
            "fold": [0, 0, 1, 1],
            "tagged": [True, False] * 2,
            "score": [0.9, 0.8, 0.2, 0.1],
        }
    ).assign(model="m", **{"class": "dog"})
    by_class, overall = precision_tables(
        held_out, pd.Series(list("wxyz"), list("wxyz")), np.random.default_rng(0)
    )
    (row,) = by_class.itertuples()
    assert (row.average_precision, row.chance, row.auc, row.tagged) == (0.8333, 0.5, 0.75, 2)
    assert row.low < row.average_precision == overall["clip_map"][0] <= row.high


def test_suspects_are_untagged_pairs_by_score_and_follow_verdicts():
    held_out = pd.DataFrame(
        {"path": list("wxyz"), "tagged": [True, False, False, False], "score": [0.9, 0.1, 0.8, 0.7]}
    ).assign(model="good", seconds=1.5, **{"class": "dog"})
    steps = np.array([0, 0.7, 0.5, 0, 0, 0, 0, 0, 0.05, 0])[:, None]
    instead = best_moments(steps, Grid.of_step(1), 10, ["dog"], VERDICTS[1:]).assign(path="z")
    assert suspects(held_out, VERDICTS[:0], instead[:0])["path"].tolist() == ["y", "z", "x"]
    found = suspects(held_out, VERDICTS, instead)[["path", "score", "seconds"]]
    assert found.to_numpy().tolist() == [["x", 0.1, 1.5], ["z", 0.05, 8.5]]


def test_a_verdict_with_edges_settles_all_of_its_event():
    event = VERDICTS[:1].assign(onset=1.0, offset=9.0)
    steps = np.zeros((20, 1))
    steps[[8, 15], 0] = 0.9, 0.6
    assert best_moments(steps, Grid.of_step(1), 20, ["dog"], event)["seconds"][0] == 15.5
    moments = pd.DataFrame({"seconds": [5, 10, 11.0], "path": "y", "class": "dog"})
    moments = moments.assign(score=0.7, tagged=False, rank=0)
    assert questions(moments, event, 9)["seconds"].tolist() == [11]


def test_questions_are_doubtful_spread_out_and_never_at_one_moment():
    rows = [
        ("sure", "dog", 5, 1.0, False),
        ("a", "dog", 5, 0.7, False),
        ("a", "cat", 5.5, 0.65, False),  # the same moment
        ("b", "dog", 5, 0.62, False),
        ("c", "cat", 5, 0.4, False),
        ("y", "cat", 2, 0.7, False),  # judged already
        ("odd tag", "owl", 5, 0.01, True),
        ("good tag", "owl", 5, 0.99, True),
    ]
    moments = pd.DataFrame(rows, columns=["path", "class", "seconds", "score", "tagged"]).assign(
        rank=0
    )
    order = questions(moments, VERDICTS, 10)["path"].tolist()
    assert (order[0], set(order[1:3]), order[3:]) == (
        "a",
        {"c", "odd tag"},
        ["b", "sure", "good tag"],
    )
