"""The parts that give sounds their exact times."""

from dataclasses import replace

import librosa
import numpy as np
import pytest

from field import FIELD_RATE, scene
from helpers import PITCHES, write_audio
from weaksound.core.candidates import Candidates
from weaksound.core.grid import Grid
from weaksound.detector.timing.choice import Tally, best_trials
from weaksound.detector.timing.network_training import targets_of
from weaksound.detector.timing.passages import BANDS, Passage, Spectrogram
from weaksound.detector.timing.pieces import Collector, Piece
from weaksound.detector.timing.rules import TimingRules
from weaksound.detector.timing.segmenting import Segmenter
from weaksound.detector.timing.steps import Steps
from weaksound.detector.timing.timer import Method, Timer
from weaksound.evaluation.thresholds import calibrated_thresholds, surest_thresholds

SPECTROGRAM = Spectrogram(FIELD_RATE, 8000, 0.01)


def passage(first, core, frames=20):
    return Passage(np.zeros((frames, BANDS)), first, core, 0.01)


def sure_from(start, end, seconds):
    """Steps of half a second."""
    scores = np.zeros((2 * seconds, 1))
    scores[2 * start : 2 * end] = 0.9
    return Steps(scores, Grid.of_step(0.5), 0, seconds)


def sharpening():
    hertz = librosa.mel_frequencies(BANDS + 2, fmin=20, fmax=8000)[1:-1]
    dog = np.eye(BANDS)[np.abs(hertz - PITCHES["dog"]).argsort()[:5]].mean(axis=0, keepdims=True)
    return Timer(SPECTROGRAM, np.array([Method.SHARPENING]), dog, np.zeros((1, 4)), {})


@pytest.mark.parametrize("seconds", [0.3, 10, 23.456])
def test_the_cores_of_passages_cover_a_recording_once(tmp_path, seconds):
    path = write_audio(tmp_path / "a.wav", scene([], seconds, 0), FIELD_RATE)
    times = np.concatenate(
        [each.times[each.core] for each in SPECTROGRAM.passages(path, lambda *_: True)]
    )
    np.testing.assert_allclose(times, 0.01 * np.arange(len(times)))
    assert times[-1] == pytest.approx(seconds, abs=0.011)


def test_a_sound_that_crosses_between_passages_is_one_but_two_that_meet_there_are_two():
    collector = Collector()
    collector.add(passage(0, slice(0, 10)), [Piece(5, 15, 0, 0.6), Piece(7, 10, 1, 0.5)])
    collector.add(passage(5, slice(5, 20)), [Piece(0, 10, 0, 0.8), Piece(5, 8, 1, 0.5)])
    expected = [[0.045, 0.145, 0, 0.8], [0.065, 0.095, 1, 0.5], [0.095, 0.125, 1, 0.5]]
    np.testing.assert_allclose(collector.candidates().rows(), expected)


def test_a_peak_of_onsets_parts_two_sounds_that_have_no_pause_between_them():
    chances = np.zeros((20, 2, 1))
    chances[4:16, 0], chances[[4, 10], 1] = 1, 0.8
    for beginning, expected in ((0.5, [(4, 10), (10, 16)]), (1, [(4, 16)])):
        segmenter = Segmenter(0.5, beginning, 0, 0.03)
        pieces = segmenter.pieces(passage(0, slice(0, 20)), chances, sure_from(0, 1, 1), 0)
        assert [piece[:2] for piece in pieces] == expected


def test_a_sound_that_the_network_doubts_has_the_same_edges_as_a_sure_one():
    chances = np.zeros((40, 2, 1))
    chances[:, 0, 0] = np.interp(np.arange(40), [5, 14, 26, 35], [0, 1, 1, 0])
    whole, segmenter = passage(0, slice(0, 40), 40), Segmenter(0.5, 1, 0, 0.03)
    for height in (1, 0.3):
        (piece,) = segmenter.pieces(whole, height * chances, sure_from(0, 1, 1), 0)
        assert piece[:2] == (10, 31)


def test_an_event_shorter_than_a_frame_is_still_a_target():
    targets = targets_of(0.01 * np.arange(9), Candidates.of([(0.031, 0.032, 1, 1)]), 2, 0.01)
    assert np.argwhere(targets[:, 0]).tolist() == [[4, 1]]
    assert targets[:, 1, 1].argmax() == 3


def test_one_run_of_steps_becomes_its_separate_sounds_and_those_outside_it_stay_out(tmp_path):
    samples = scene([(at, "dog") for at in (2, 8.7, 9.8, 11.6)], 15, 0)
    path = write_audio(tmp_path / "a.wav", samples, FIELD_RATE)
    found = sharpening().candidates(path, sure_from(8, 13, 15), np.array([0.5]))
    np.testing.assert_allclose(found.onsets, [8.7, 9.8, 11.6], atol=0.02)
    np.testing.assert_allclose(found.offsets - found.onsets, 0.5, atol=0.12)  # the tones fade away


def test_a_stored_timer_goes_by_its_rules_and_not_by_todays(tmp_path):
    path = write_audio(tmp_path / "a.wav", scene([(2, "dog")], 5, 0), FIELD_RATE)
    steps, thresholds = sure_from(2, 3, 5), np.array([0.5])
    rules = TimingRules(least_peak=100, zeros_are_background=True)
    timer = replace(sharpening(), spectrogram=SPECTROGRAM._replace(rules=rules))
    stored = Timer.stored(timer.arrays())
    assert stored.spectrogram == timer.spectrogram
    # By these rules nothing stands out enough, so the sound keeps the times of its steps.
    assert stored.candidates(path, steps, thresholds).offsets == pytest.approx([3], abs=0.02)
    assert sharpening().candidates(path, steps, thresholds).offsets.max() < 2.7


def test_a_detection_in_which_nothing_stands_out_keeps_the_times_of_its_steps(tmp_path):
    path = write_audio(tmp_path / "a.wav", scene([], 15, 0), FIELD_RATE)
    found = sharpening().candidates(path, sure_from(8, 13, 15), np.array([0.5]))
    np.testing.assert_allclose(found.spans_of(0), [[8, 13]], atol=0.02)


def test_one_pass_gives_what_each_threshold_would_by_itself(tmp_path):
    path = write_audio(tmp_path / "a.wav", scene([(2, "dog"), (22, "dog")], 25, 0), FIELD_RATE)
    steps, thresholds = sure_from(2, 3, 25), np.array([[0.5], [0.1]])
    steps.scores[44:46] = 0.2
    both = sharpening().candidates_at_each(path, steps, thresholds)
    assert [found.onsets.max() > 20 for found in both] == [False, True]
    for found, levels in zip(both, thresholds, strict=True):
        np.testing.assert_array_equal(found, sharpening().candidates(path, steps, levels))


def test_a_recording_with_no_detection_is_not_read_again(tmp_path):
    found = sharpening().candidates(tmp_path / "gone.wav", sure_from(0, 0, 15), np.array([0.5]))
    assert len(found.onsets) == 0


def test_a_rare_class_follows_the_others_and_a_common_one_its_own_count():
    events = np.array([2000, 4, 600])
    tallies = [Tally(np.array(hits), events) for hits in ([900, 1, 100], [500, 2, 250])]
    assert best_trials(tallies).tolist() == [0, 0, 1]


def test_thresholds_worked_by_hand():
    # Taking the first clip alone has an expected F1 of 2 * 0.9 / (1 + 1.2).
    chances = np.array([[0.9, 1], [0.2, 1], [0.1, 0]])
    assert calibrated_thresholds(chances).tolist() == [0.409, 0.5]
    assert calibrated_thresholds(chances, share=0.45).tolist() == [0.2, 0.225]
    scores = np.column_stack([np.linspace(0.1, 0.8, 8), np.full(8, 0.3)])
    thresholds = surest_thresholds(scores, np.arange(8)[:, None].repeat(2, 1) < 4)
    assert (scores >= thresholds).sum(axis=0).tolist() == [4, 0]
