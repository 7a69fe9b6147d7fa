from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weaksound.paper.mixing.labels import keep_labels, name_classes, weak_labels
from weaksound.paper.mixing.layouts import draw_events, place_events, render


@pytest.mark.parametrize(
    ("overlap", "onsets"), [(0, [0, 100, 300]), (25, [0, 75, 225]), (100, [0, 0, 0])]
)
def test_onsets(overlap, onsets):
    assert place_events(np.array([[100, 200, 400]]), overlap).tolist() == [onsets]


def test_events_are_summed_without_clipping():
    mixture = render([np.array([1.0, 1.0]), np.array([0.5, 2.0, 3.0])], np.array([0, 1]))
    assert mixture.tolist() == [1, 1.5, 2, 3]


@given(seed=st.integers(0, 1000), count=st.integers(1, 20))
def test_draws_are_distinct_sorted_and_nested(seed, count):
    pool, seconds = np.arange(3, 12), np.random.default_rng(seed).random(12)
    few, many = (
        draw_events(pool, seconds, segments=n, events=5, rng=np.random.default_rng(seed))
        for n in (count, 30)
    )
    assert (few == many[:count]).all()
    assert all(len(set(row)) == 5 and set(row) <= set(pool) for row in many)
    assert (np.diff(seconds[many]) >= 0).all()


def kept(omission, n_lbl, levels, weights=1):
    rng = np.random.default_rng(0)
    return keep_labels(omission, n_lbl=n_lbl, levels=levels, weights=weights, rng=rng)


@pytest.mark.parametrize("omission", ["random", "quietest", "by_class"])
def test_labels_nest_as_their_count_and_the_pool_grow(omission):
    levels = np.random.default_rng(1).random((50, 5))
    marks = [kept(omission, n_lbl, levels, levels) for n_lbl in range(1, 6)]
    for n_lbl, (fewer, more) in enumerate(pairwise(marks), 1):
        assert (fewer.sum(axis=1) == n_lbl).all()
        assert (fewer <= more).all()
    assert (kept(omission, 2, levels[:10], levels[:10]) == marks[1][:10]).all()


def test_each_omission_follows_its_rule():
    levels = np.tile([1.0, 5, 2, 4, 3], (4000, 1))
    np.testing.assert_allclose(kept("random", 1, levels).mean(axis=0), 0.2, atol=0.03)
    assert (kept("quietest", 2, levels) == [0, 1, 0, 1, 0]).all()
    by_class = kept("by_class", 1, levels, weights=levels).mean(axis=0)
    np.testing.assert_allclose(by_class, levels[0] / 15, atol=0.03)


def test_a_class_is_tagged_if_any_of_its_events_is_kept():
    tags = weak_labels(np.array([[2, 2, 0], [1, 0, 0]]), np.array([[0, 1, 0], [1, 1, 0]], bool), 3)
    assert tags.tolist() == [[0, 0, 1], [1, 1, 0]]


def named(event_classes, classes, wrong):
    return name_classes(event_classes, classes, wrong=wrong, rng=np.random.default_rng(0))


def test_a_wrong_label_names_any_class_that_the_segment_lacks():
    truth = np.tile([0, 0, 3], (2000, 1))
    shares = np.bincount(named(truth, 5, 0.3)[:, 2]) / 2000
    np.testing.assert_allclose(shares, [0, 0.1, 0.1, 0.7, 0.1], atol=0.025)
    assert shares[0] == 0
    assert (named(truth, 5, 0) == truth).all()
    assert named(np.array([[0, 1, 1]]), 2, 1).tolist() == [[1, 0, 0]]


def test_wrong_labels_nest_as_their_share_and_the_pool_grow():
    truth = np.random.default_rng(1).integers(9, size=(60, 5))
    few, many = named(truth, 9, 0.2), named(truth, 9, 0.5)
    assert (few != truth).sum() < (many != truth).sum()
    assert (many == few)[few != truth].all()
    assert (named(truth[:10], 9, 0.2) == few[:10]).all()
