"""Files as each released format version wrote them. Users have such files: never redo them."""

import io
import json
import shutil
import subprocess

import h5py
import numpy as np
import pandas as pd
import pytest

import weaksound
from field import FIELD_RATE, scene
from helpers import ENV, ROOT, tone, write_audio
from weaksound.cli.main import main
from weaksound.core.clips import Clips
from weaksound.core.scores import read_scores
from weaksound.core.storage import FORMAT_VERSIONS, open_hdf5
from weaksound.detector.search.lesson import Lessons
from weaksound.features.weights import digest_weights, read_encoder
from weaksound.labels.label import Label
from weaksound.models.stored import StoredModel
from weaksound.paper.mixing.replay import read_segment
from weaksound.store.axes import AxesFiles, read_axes
from weaksound.store.features_file import read_recordings, read_segments
from weaksound.store.shard import open_shard

RELEASED = ROOT / "tests/released"
PREDICTED = json.loads((RELEASED / "predicted_f7c5354.json").read_text())


def write_nights(folder):
    """Write loud tones, some with no pause between them, and faint ones that models doubt."""
    tones = [(1, "gate"), (1.5, "gate"), (4, "dog"), (4.6, "dog"), (7.5, "rain"), (10.5, "dog")]
    loud, noise = scene(tones, 13, seed=98), scene([], 13, seed=97)
    return [
        write_audio(folder / f"{name}.wav", samples, FIELD_RATE)
        for name, samples in {"loud": loud, "faint": 0.05 * loud + noise, "noise": noise}.items()
    ]


@pytest.mark.parametrize("kind", FORMAT_VERSIONS)
def test_every_version_has_a_sample_that_opens(kind):
    for version in range(1, FORMAT_VERSIONS[kind] + 1):
        with open_hdf5(RELEASED / f"{kind}_v{version}.h5", kind) as file:
            assert file.attrs["format_version"] == version


def test_models_of_version_1_give_the_scores_they_gave():
    fusion, then = (
        StoredModel.load(RELEASED / "model_v1.h5"),
        np.load(RELEASED / "model_v1_scores.npz"),
    )
    assert len(fusion.members) == 10
    for name, part in fusion.members.items():
        scores = part.model.tag(Clips(then["frames"], then["offsets"]))
        np.testing.assert_allclose(scores, then[name], atol=2e-3, err_msg=name)


def test_a_model_of_version_2_gives_the_scores_it_gave_with_the_encoder_that_it_holds(tmp_path):
    model = weaksound.load_model(RELEASED / "model_v2.h5")
    path = write_audio(tmp_path / "a.wav", scene([(1, "gate")], 3, seed=99), FIELD_RATE)
    steps = model.analyse(path).scores.steps.frames
    np.testing.assert_allclose(steps, np.load(RELEASED / "model_v2_steps.npy"), atol=2e-3)
    assert [event.label for event in model.events(path)] == ["gate"]
    (weights,) = model.model.encoders.values()
    assert digest_weights(read_encoder(RELEASED / "encoder_v1.h5")) == digest_weights(weights)


def test_a_model_of_version_3_gives_the_scores_and_events_it_gave(tmp_path):
    model, then = weaksound.load_model(RELEASED / "model_v3.h5"), np.load(RELEASED / "model_v3.npz")
    samples = scene([(1, "gate"), (1.6, "gate"), (3, "dog")], 5, seed=99)
    path = write_audio(tmp_path / "a.wav", samples, FIELD_RATE)
    np.testing.assert_allclose(model.analyse(path).scores.steps.frames, then["steps"], atol=2e-3)
    events = model.events(path)
    assert [event.label for event in events] == ["gate", "gate", "dog"]
    np.testing.assert_allclose([event[:2] for event in events], then["times"], atol=1e-3)


def test_a_searched_model_of_version_3_gives_the_scores_and_events_it_gave(tmp_path):
    model, then = (
        weaksound.load_model(RELEASED / "model_v3_search.h5"),
        np.load(RELEASED / "model_v3_search.npz"),
    )
    path = write_audio(tmp_path / "a.wav", scene([(1, "gate"), (4, "dog")], 6, seed=99), FIELD_RATE)
    np.testing.assert_allclose(model.analyse(path).scores.steps.frames, then["steps"], atol=2e-3)
    assert [event.label for event in model.events(path)] == ["gate", "dog"]
    np.testing.assert_allclose(
        [event[:2] for event in model.events(path)], then["times"], atol=0.02
    )


def test_a_model_of_version_4_gives_the_scores_and_events_it_gave(tmp_path):
    model, then = weaksound.load_model(RELEASED / "model_v4.h5"), np.load(RELEASED / "model_v4.npz")
    path = write_nights(tmp_path)[0]
    np.testing.assert_allclose(model.analyse(path).scores.steps.frames, then["steps"], atol=2e-3)
    np.testing.assert_allclose(list(model.scores(path).values()), then["scores"], atol=2e-3)
    events = model.events(path)
    assert [event.label for event in events] == then["labels"].tolist()
    np.testing.assert_allclose([event[:2] for event in events], then["times"], atol=0.02)


@pytest.mark.parametrize("name", ["model_v2.h5", "model_v3.h5"])
def test_a_released_model_keeps_its_features_and_scores_when_it_is_saved_again(name, tmp_path):
    StoredModel.load(RELEASED / name).save(tmp_path / name)
    then, now = (weaksound.load_model(folder / name) for folder in (RELEASED, tmp_path))
    assert all(spec["zeros_are_background"] for spec in now.model.features.values())
    path = write_nights(tmp_path)[0]
    assert now.scores(path) == then.scores(path)


@pytest.mark.parametrize("name", PREDICTED)
def test_a_model_of_f7c5354_gives_the_scores_of_whole_files_that_it_gave(name, tmp_path):
    model = weaksound.load_model(RELEASED / name)
    for path in write_nights(tmp_path):
        assert model.scores(path) == pytest.approx(PREDICTED[name]["scores"][path.name], abs=2e-3)


@pytest.mark.parametrize("name", PREDICTED)
def test_a_model_of_f7c5354_prints_the_events_that_it_printed(name, tmp_path):
    nights = [path.name for path in write_nights(tmp_path)]
    command = ["weaksound", "predict", RELEASED / name, *nights, "--format", "csv"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=ENV, text=True)
    then = pd.read_csv(io.StringIO("\n".join(PREDICTED[name]["events"])))
    now = pd.read_csv(io.StringIO(printed))[then.columns]
    pd.testing.assert_frame_equal(now, then, check_exact=False, atol=2e-3)


def test_features_and_labels_of_version_1_are_read_whole():
    segments = RELEASED / "segments_v1.h5"
    events = read_segment(segments, "train", 1, RELEASED / "labels_v1.h5").events
    assert events[["path", "withheld"]].to_numpy().tolist() == [
        ["a/a1.wav", False],
        ["b/b2.wav", True],
    ]
    assert read_segments(segments, "train")[1].shape == (14, 4)
    assert read_recordings(RELEASED / "recordings_v1.h5", [0, 7]).lengths.tolist() == [9, 11]


def test_labels_of_version_2_say_which_class_a_wrong_one_names():
    events = read_segment(RELEASED / "segments_v1.h5", "train", 1, RELEASED / "labels_v2.h5").events
    assert events[["class", "withheld", "mistaken_for"]].to_numpy().tolist() == [
        ["a", False, "b"],
        ["b", True, ""],
    ]


def test_segments_of_version_2_have_their_background_and_scores_their_times():
    segment = read_segment(RELEASED / "segments_v2.h5", "train", 1, None)
    assert segment.background.path.parent.name == "noise"
    assert 0 <= segment.background.snr_db <= 20
    scores, labels = read_scores(RELEASED / "scores_v1.h5", "recordings")
    assert (scores.presence.shape, labels.shape, scores.grid.step) == ((4, 2), (4, 2), 0.01)
    assert read_recordings(RELEASED / "recordings_v2.h5", [0, 7]).lengths.tolist() == [9, 13]


def test_a_shard_of_version_1_gives_its_rows():
    with open_shard(RELEASED / "shard_v1.h5") as shard:
        assert shard.is_intact("second")
        ((kind, rows),) = shard.pieces("second")
    assert (kind, rows.tolist()) == ("mel", [[4, 5], [6, 7]])


def test_a_view_of_version_3_shows_its_shard_of_version_2():
    assert read_recordings(RELEASED / "recordings_v3.h5", [0, 7]).lengths.tolist() == [9, 11]
    with (
        open_shard(RELEASED / "shard_v2.h5") as shard,
        h5py.File(RELEASED / "recordings_v3.h5", locking=False) as view,
    ):
        first = shard.recordings[0]
        assert (first.path, first.sample_rate) == ("a/a1.wav", 44_100)
        np.testing.assert_array_equal(shard.rows(first.key)["mel"][:], view["frames"][:9])


def test_a_lesson_of_version_1_gives_its_vectors_and_its_sound(tmp_path):
    shutil.copy(RELEASED / "lesson_v1.h5", tmp_path / "r0123456789ab_0.100_0.100.h5")
    label = Label("dog", 0.1, 0.1, origin="answer", moment=0.1, recording="r0123456789ab")
    lesson = Lessons(tmp_path, "these").read(label)
    assert (lesson.context.tolist(), lesson.taught.recording.path) == ([[1, 2]], "site/a.wav")
    np.testing.assert_allclose(lesson.taught.audio.values, tone(600, 0.2, 2000), atol=1e-4)


def test_axes_of_version_1_are_read_whole():
    source, _ = read_axes(RELEASED / "axes_v1.h5")
    assert source.projection.axes.tolist() == [[1], [0]]


def test_axes_of_version_2_hold_stretches_of_their_archive():
    stretches = AxesFiles(RELEASED / "axes_v2.json", None).unheard()
    assert [vectors.tolist() for vectors in stretches] == [[[1], [1]], [[0]]]


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.h5")), ids=lambda path: path.stem)
def test_inspect_opens_each_alone(path, capsys):
    assert main(["inspect", str(path)]) == 0
    assert f"format: weaksound.{path.stem.partition('_')[0]}" in capsys.readouterr().out
