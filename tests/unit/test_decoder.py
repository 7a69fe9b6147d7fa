import argparse
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weaksound.cli.options import thresholds
from weaksound.core.decoder import Decoder
from weaksound.core.errors import InputError
from weaksound.core.grid import Grid

TENTHS = Grid.of_step(0.1)
DECODER = Decoder.of(["a", "b"], np.full(2, 0.5))
SCORES = np.zeros((30, 2))
SCORES[[0, 1, 3, 10, 11, 20], 0] = [0.3, 0.9, 0.3, 0.4, 0.4, 0.6]
SCORES[28:, 1] = 1


def events(decoder=DECODER, steps=SCORES, grid=TENTHS, seconds=2.95, **settings):
    decoder = decoder.overridden(**settings)
    return [own.event for own in decoder.among(decoder.candidates_in(steps, grid, 0, seconds))]


def test_events_need_a_peak_and_bridge_short_dips():
    assert events() == [(0, 0.4, "a"), (2, 2.1, "a"), (2.8, 2.95, "b")]
    assert events(DECODER, SCORES * 0, TENTHS, 3) == []


def test_a_gap_joins_events_and_takes_in_nothing_that_is_no_event():
    assert events(gap=0)[0] == (0, 0.2, "a")
    assert events(gap=1.6) == events()
    assert events(gap=1.7) == [(0, 2.1, "a"), (2.8, 2.95, "b")]
    assert events(gap={"b": 9}) == events()


def test_the_least_duration_applies_to_joined_events():
    assert events(min_duration={"a": 0.4}) == [(0, 0.4, "a"), (2.8, 2.95, "b")]
    assert events(gap=2, min_duration=1) == [(0, 2.1, "a")]


def test_an_unproven_class_gives_events_only_at_a_threshold_of_the_users():
    doubting = replace(Decoder.of(["a", "b"], np.full(2, 0.5)), unproven=np.array([True, True]))
    assert events(doubting) == []
    assert events(doubting, threshold={"a": 0.8}) == [(0.1, 0.2, "a")]
    assert doubting.overridden(threshold={"a": 0.8}).unproven_classes == ["b"]
    assert events(doubting, threshold=0.5) == events()
    with pytest.raises(InputError, match="threshold: the model has no class 'c'"):
        events(threshold={"c": 0.5})


def test_a_step_stands_for_the_middle_of_its_window():
    steps = np.array([[0, 0], [1, 0], [0, 0], [0, 1]])
    assert events(DECODER, steps, Grid(0, 1, 3), 6) == [(2, 3, "a"), (4, 5, "b")]
    assert events(DECODER, steps, Grid(-1, 1, 3), 6) == [(1, 2, "a"), (3, 4, "b")]
    assert Grid(-1, 1, 3).every(2).centres(np.arange(2)).tolist() == [1, 3]


@given(scores=st.lists(st.sampled_from([0, 0.3, 0.6, 0.9]), min_size=1), gap=st.integers(1, 5))
def test_it_finds_what_a_plain_loop_finds(scores, gap):
    runs, expected = [], []
    for step, score in enumerate(scores):
        if score and runs and runs[-1][1] == step:
            runs[-1] = [runs[-1][0], step + 1, max(runs[-1][2], score)]
        elif score:
            runs.append([step, step + 1, score])
    for start, end, peak in (run for run in runs if run[2] >= 0.5):
        if expected and start - expected[-1][1] < gap:
            start, _, earlier = expected.pop()
            peak = max(peak, earlier)
        expected.append((start, end, peak))
    decoder = Decoder.of(["a"], np.array([0.5])).overridden(gap=gap)
    steps = np.array(scores)[:, None]
    found = decoder.among(decoder.candidates_in(steps, Grid.of_step(1), 0, len(scores)))
    assert [(*event[:2], score) for event, score in found] == expected


def test_thresholds_are_given_for_all_classes_or_by_name():
    assert thresholds("0.3") == 0.3
    assert thresholds("dog=0.3, Gate, metal=1,a=b=0.5") == {
        "dog": 0.3,
        "Gate, metal": 1,
        "a=b": 0.5,
    }
    for text in ("dog", "dog=", "dog=2", "dog=loud", "dog=0.3,cat", "0", "nan"):
        with pytest.raises(argparse.ArgumentTypeError):
            thresholds(text)


def test_a_class_that_never_scores_gives_no_events_at_a_threshold_of_zero():
    decoder = Decoder.of(["a"], np.zeros(1))
    assert not len(decoder.candidates_in(np.zeros((5, 1)), Grid.of_step(0.1), 0, 0.5).columns)
