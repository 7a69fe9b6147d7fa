"""The linear multiple-instance model, on rows in which each class is a direction."""

import re
import tracemalloc

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit

from weaksound.core.clips import Clips, LazyClips
from weaksound.core.decoder import Decoder
from weaksound.core.grid import Grid
from weaksound.detector import tuning
from weaksound.detector.linear.calibration import Calibration, calibrate, tag_loss
from weaksound.detector.linear.instances import Evidence, cut
from weaksound.detector.linear.learning import cautious_offsets
from weaksound.detector.linear.locating import oddest_peaks
from weaksound.detector.linear.regression import Examples, loss
from weaksound.detector.linear.spool import Block
from weaksound.detector.model import Detector
from weaksound.evaluation.metrics import mean_average_precision
from weaksound.features import projection
from weaksound.models.base import Labelled, TimedLabel, TrainingData
from weaksound.models.detector_settings import LinearSettings

WIDTH, CLASSES = 40, 4
SOUNDS = np.random.default_rng(0).standard_normal((CLASSES, WIDTH))


def recording(labels, rng, rows=60):
    clip = rng.standard_normal((rows, WIDTH)).astype(np.float32)
    for label, slot in zip(labels, rng.permutation(rows // 12), strict=False):
        clip[12 * slot + 4 : 12 * slot + 7] += 2 * SOUNDS[label]
    return clip


def corpus(count, seed, rows=60):
    rng = np.random.default_rng(seed)
    labels = rng.random((count, CLASSES)) < 0.35
    return Labelled(Clips.of(recording(np.flatnonzero(row), rng, rows) for row in labels), labels)


def fitted(train, **further):
    model = Detector(LinearSettings())
    model.fit(TrainingData(train, train, hop_seconds=0.32, **further), seed=0)
    return model


def evidence_of(lengths, tags, timed_labels=(), most_rows=2):
    cuts = (
        cut(n, np.array(own, bool), [m for m in timed_labels if m.clip == i], most_rows)
        for i, (n, own) in enumerate(zip(lengths, tags, strict=True))
    )
    instances = [instance for own in cuts for instance in own]
    return instances, Evidence.of(instances, complete=False)


@pytest.mark.parametrize("kept", [1, 0.5])
def test_it_finds_the_share_of_tags_and_the_classes_that_lack_one(kept, caplog):
    caplog.set_level("INFO")
    full, test = corpus(120, seed=1), corpus(100, seed=2)
    tags = full.labels & (np.random.default_rng(0).random(full.labels.shape) < kept)
    model = fitted(Labelled(full.clips, tags))
    tag_chance = re.search(r"is tagged with the chance (\S+)", caplog.text)[1]
    assert float(tag_chance) == pytest.approx(kept, abs=0.08)
    held_out = np.stack([own.max(axis=0) for own in model.held_out])
    assert mean_average_precision(full.labels, held_out) > 0.98
    assert np.mean((model.tag(test.clips) > 0.5) == test.labels) > 0.98


def test_long_recordings_teach_as_well_and_an_event_keeps_its_score_and_time():
    model = fitted(corpus(40, seed=1, rows=3000))
    clip = np.random.default_rng(5).standard_normal((5000, WIDTH)).astype(np.float32)
    clip[4000:4003] += 2 * SOUNDS[2]
    steps = model.score(Clips.of([clip])).steps.frames
    decoder = Decoder.of("abcd", np.full(4, 0.5))
    ((event, _),) = decoder.among(decoder.candidates_in(steps, Grid.of_step(1), 0, 5000))
    assert event == (pytest.approx(4001, abs=1), pytest.approx(4002, abs=1), "c")
    np.testing.assert_allclose(
        model.score_frames(clip[3950:4050])[45:55], steps[3995:4005], atol=1e-5
    )


def test_it_keeps_given_axes_and_scores_in_pieces_as_it_does_whole(monkeypatch):
    axes = projection.Projection.fit([corpus(30, seed=3).clips], 20, np.random.default_rng(0))
    model, clips = fitted(corpus(30, seed=1), projection=axes), corpus(3, seed=2, rows=300).clips
    np.testing.assert_array_equal(model.projection.axes, axes.axes)
    whole = model.score(clips)
    monkeypatch.setattr("weaksound.detector.model._ROWS_AT_ONCE", 7)
    in_pieces = model.score(clips)
    np.testing.assert_allclose(in_pieces.steps.frames, whole.steps.frames, rtol=1e-3)
    np.testing.assert_allclose(in_pieces.shares, whole.shares, rtol=1e-3)


def test_an_exemplar_names_a_sound_that_the_tags_cannot_tell_from_another():
    rng = np.random.default_rng(0)
    labels = np.repeat([[1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1], [0] * 4], 12, axis=0) > 0
    train = Labelled(Clips.of(recording(np.flatnonzero(row), rng) for row in labels), labels)
    alone = Clips.of(recording([label], rng, 12) for label in range(4))
    test = Clips.of(recording([label], rng) for label in (0, 1))
    np.testing.assert_array_equal(fitted(train, exemplars=alone).tag(test)[:, :2] > 0.5, np.eye(2))


def test_silent_rows_score_nothing_and_the_same_seed_gives_the_same_model():
    first, second = (fitted(corpus(30, seed=1)) for _ in range(2))
    assert first.tag(Clips.of([np.zeros((n, WIDTH)) for n in (1, 99)])).max() < 1e-6
    np.testing.assert_equal(first.weights, second.weights)


def test_memory_grows_far_slower_than_the_corpus(monkeypatch):
    monkeypatch.setattr("weaksound.features.projection.SAMPLED_ROWS", 500)
    some, peaks = corpus(8, seed=1, rows=1200), []
    for count in (16, 40):
        clips = LazyClips(lambda index: np.tile(some.clips[index % 8], 4), np.full(count, 1200))
        tracemalloc.start()
        fitted(Labelled(clips, np.tile(some.labels, (count // 8, 1))))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 24 * 1200 * 4 * WIDTH * 4 / 10


def test_a_yes_holds_at_its_moment_and_a_no_vetoes_its_moment_alone():
    timed_labels = [TimedLabel(0, 0, 1, 3, True, True), TimedLabel(0, 1, 3, 5, False, True)]
    instances, evidence = evidence_of([6], [[0, 1]], timed_labels)
    assert [(s.start, s.end) for s in instances] == [(0, 2), (2, 4), (4, 6), (1, 3), (3, 5)]
    assert evidence.known.tolist() == [[1, 0], [0, 0], [0, 0], [1, 0], [0, -1]]
    assert [s.vetoes for s in instances[:3]] == [(), ((slice(1, 3), 1),), ((slice(0, 1), 1),)]
    assert (evidence.bag.tolist(), evidence.tags.tolist()) == ([0, 0, 0, -1, -1], [[0, 1]])


def test_the_peaks_of_an_instance_are_its_oddest_sounds_and_keep_their_vetoes():
    vectors = np.zeros((1, 24, 1), np.float32)
    vectors[0, [2, 3, 4, 10, 11, 12, 18, 19, 20], 0] = np.repeat([2, 1, 3], 3)
    peaks = oddest_peaks(Block(0, np.zeros(1), vectors, [(0, slice(1, 12), 1)]), 0.32)
    assert peaks.vectors.ravel().tolist() == [3**2, 2**2]
    assert peaks.vetoes == [(0, slice(1, 2), 1)]


def test_timed_labels_make_a_bag_of_each_instance_unless_a_tag_lacks_times():
    timed_labels = [TimedLabel(0, 0, 2, 4, True, False)]
    _, timed = evidence_of([6], [[1, 0]], timed_labels)
    assert (timed.tags.tolist(), timed.known[-1].tolist()) == ([[0, 0], [1, 0], [0, 0]], [1, -1])
    _, mixed = evidence_of([6], [[1, 1]], timed_labels)
    assert (mixed.tags.tolist(), mixed.known[-1].tolist()) == ([[1, 1]], [1, 0])


def test_the_likelihood_and_the_posterior_by_hand():
    # Two instances of chance ½ hold the class with the chance ¾, and half of that is tagged.
    _, evidence = evidence_of([4, 4], [[1], [0]])
    assert tag_loss(np.zeros((4, 1)), 0.5, evidence)[0] == pytest.approx(-np.log(3 / 8 * 5 / 8))
    posterior = Calibration(np.ones(1), np.zeros(1), 0.5, 0).posterior(np.zeros((4, 1)), evidence)
    np.testing.assert_allclose(posterior.ravel(), [2 / 3, 2 / 3, 0.4, 0.4], rtol=1e-6)


def test_both_gradients_match_finite_differences():
    rng, timed_labels = (
        np.random.default_rng(0),
        [TimedLabel(1, 0, 0, 1, True, True), TimedLabel(0, 1, 1, 3, False, True)],
    )
    _, evidence = evidence_of([5, 4, 1], [[1, 0], [0, 1], [0, 0]], timed_labels)
    values = np.append(rng.standard_normal(2 * evidence.tiles.sum()), 0.6)

    def of_tags(values):
        return tag_loss(values[:-1].reshape(-1, 2), values[-1], evidence)

    expected = approx_fprime(values, lambda v: of_tags(v)[0])
    np.testing.assert_allclose(np.append(*of_tags(values)[1:]), expected, atol=1e-5)

    examples = [
        Examples(rng.standard_normal((5, rows, 3)), *rng.random((2, 5, 2)), counts)
        for rows, counts in ((4, np.full(5, 6.0)), (1, None))
    ]
    weights = rng.standard_normal(8)
    expected = approx_fprime(weights, lambda w: loss(w.reshape(4, 2), examples, 0.1)[0], 1e-3)
    np.testing.assert_allclose(
        loss(weights.reshape(4, 2), examples, 0.1)[1].ravel(), expected, atol=5e-3
    )


def test_calibration_recovers_the_chances_that_made_the_tags():
    rng = np.random.default_rng(0)
    scores = 2 * rng.standard_normal((9000, 2))
    present = (rng.random(scores.shape) < expit(2 * scores - 4)).reshape(-1, 3, 2).any(axis=1)
    _, evidence = evidence_of([6] * 3000, present & (rng.random(present.shape) < 0.6))
    found = calibrate(scores, evidence)
    assert found.tag_chance == pytest.approx(0.6, abs=0.04)
    np.testing.assert_allclose(expit(found.logits(scores)), expit(2 * scores - 4), atol=0.1)


def test_caution_costs_a_plain_class_only_a_few_logits():
    # At a score of 0.15, these have the logits -0.7, 1.3 and 19.5.
    offsets = cautious_offsets(np.array([2, 2, 10]), np.array([-1, 1, 18]))
    np.testing.assert_allclose(offsets, [-1, -0.3, 15])


def test_one_sound_gets_one_label_and_two_at_once_get_both():
    model = fitted(corpus(60, seed=1))
    for labels in ([1], [0, 2]):
        clip = np.random.default_rng(5).standard_normal((60, WIDTH)).astype(np.float32)
        clip[30:33] += 2 * SOUNDS[labels].sum(axis=0)
        assert np.flatnonzero(model.score_frames(clip).max(axis=0) > 0.5).tolist() == labels


def test_no_tuned_constant_changes_the_scores_of_a_trained_model(monkeypatch):
    model, clips = fitted(corpus(30, seed=1)), corpus(3, seed=2).clips
    before = model.score(clips)
    for name in filter(str.isupper, dir(tuning)):
        monkeypatch.delattr(tuning, name)
    after = model.score(clips)
    np.testing.assert_array_equal(after.steps.frames, before.steps.frames)
    np.testing.assert_array_equal(after.presence, before.presence)


def test_unheard_audio_teaches_a_new_background_and_is_not_taken_as_empty():
    rng, train = np.random.default_rng(7), corpus(60, seed=1)
    creak = 1.8 * SOUNDS[0] + 2 * rng.standard_normal(WIDTH)

    def at_the_new_site(labels):
        clip = recording(labels, rng)
        clip[9::12] += creak
        clip[10::12] += creak
        return clip

    # Every unheard stretch holds the class too, which an empty row of tags would deny.
    archive = Clips.of(at_the_new_site([0]) for _ in range(20))
    axes = projection.Projection.fit([train.clips, archive], WIDTH, rng)
    quiet, calling = (Clips.of(at_the_new_site(labels) for _ in range(20)) for labels in ([], [0]))
    plain = fitted(train, projection=axes)
    taught = fitted(train, projection=axes, unheard=tuple(map(axes, archive)))
    assert np.mean(plain.score(quiet).peaks()[:, 0] > 0.5) > 0.5
    assert np.mean(taught.score(quiet).peaks()[:, 0] > 0.5) < 0.1
    assert np.mean(taught.score(calling).peaks()[:, 0] > 0.5) > 0.9
