"""Stretches that were cut from longer recordings: in the splits, and in what a model knows."""

import h5py
import numpy as np
import pytest
import soxr

from helpers import ROOT, index, tone, write_audio
from weaksound.audio.marking import marks_of
from weaksound.audio.overlaps import seen_among
from weaksound.core.marks import load_marks, read_marks, write_marks
from weaksound.corpus.splits import split_corpus
from weaksound.corpus.synthetic import CLASSES, synthesise

RATE = 16_000


def noise(seed, seconds):
    return np.random.default_rng(seed).normal(0, 0.05, round(seconds * RATE))


def cut(samples, start, seconds):
    return samples[round(start * RATE) :][: round(seconds * RATE)]


def write_corpus(folder, recordings):
    """Write them beside 12 other recordings, all with one tag; and return the settings."""
    recordings = {f"{n}.wav": noise(100 + n, 3) for n in range(12)} | recordings
    for name, samples in recordings.items():
        write_audio(folder / "audio" / name, samples, RATE)
    rows = [f"{name},{('dog', 'cat')[row % 2]}\n" for row, name in enumerate(recordings)]
    (folder / "tags.csv").write_text("".join(["file,tags\n", *rows]))
    return {"folder": folder / "audio", "tags": str(folder / "tags.csv")}


def sets_by_path(corpus, parts=4):
    splits = [split_corpus(corpus, fold=fold, parts=parts, seed=0) for fold in range(parts)]
    return {
        path: [split["set"][row] for split in splits] for row, path in splits[0]["path"].items()
    }


def test_excerpts_are_reported_and_stay_with_their_recording(tmp_path, caplog):
    whole = noise(0, 200)
    excerpts = {
        "early.wav": cut(whole, 0, 1),
        "late.mp3": cut(whole, 171.2345, 2) / 3,
        "longer.ogg": cut(whole, 25.01, 40),
        "of the longer.flac": -cut(whole, 29.3, 1.5),
        "padded.wav": np.pad(cut(whole, 100, 2), (0, 3 * RATE)),
    }
    settings = write_corpus(tmp_path, excerpts | {"whole.wav": whole})
    corpus = index(**settings)
    original = corpus.recordings.set_index("path")["original"]
    assert set(original[list(excerpts)]) == {"whole.wav"}
    assert original.nunique() == 13
    assert "5 recordings are excerpts" in caplog.text
    sets = sets_by_path(corpus)
    assert all(sets[name] == sets["whole.wav"] for name in excerpts)
    assert index(**settings, copies="identical").recordings["original"].nunique() == 18


def test_an_excerpt_joins_its_recordings_official_fold(tmp_path):
    for name in ("cat", "dog"):
        for fold in range(4):
            write_audio(tmp_path / f"{name}/{fold}.wav", noise([fold, ord(name[0])], 4), RATE)
    write_audio(tmp_path / "cat/0 cut.wav", cut(noise([3, ord("c")], 4), 1, 1.5), RATE)
    sets = sets_by_path(index(tmp_path, pattern=r"(?P<fold>\d)"))
    assert sets["cat/0 cut.wav"] == sets["cat/3.wav"] == sets["dog/3.wav"]


def test_one_event_in_many_scenes_ties_none_of_them(tmp_path):
    event, scenes = 6 * noise(50, 1.5), {f"scene{n}.wav": noise(n, 6) for n in range(4)}
    for number, scene in enumerate(scenes.values()):
        cut(scene, number, 1.5)[:] += event
    recordings = index(**write_corpus(tmp_path, scenes | {"event.wav": event})).recordings
    assert recordings["original"].is_unique


def test_a_recording_that_holds_an_exemplar_trains_but_never_tests(tmp_path, caplog):
    settings = write_corpus(tmp_path, {"long.wav": noise(0, 20)})
    write_audio(tmp_path / "clean/dog.wav", cut(noise(0, 20), 7.1, 1), RATE)
    sets = sets_by_path(index(**settings, exemplars=str(tmp_path / "clean")))
    assert sorted(sets["long.wav"]) == ["train", "train", "unused", "validation"]
    assert "share audio with an exemplar" in caplog.text
    without_exemplar = sets_by_path(index(**settings))
    assert all(sets[f"{n}.wav"] == without_exemplar[f"{n}.wav"] for n in range(12))


def test_a_fold_still_tests_if_all_that_it_has_holds_an_exemplar(tmp_path, caplog):
    settings = write_corpus(tmp_path, {})
    rows = [f"{n}.wav,dog|cat\n" for n in range(4)]
    (tmp_path / "tags.csv").write_text("".join(["file,tags\n", *rows]))
    write_audio(tmp_path / "clean/dog.wav", cut(noise(100, 3), 1, 1), RATE)
    assert "test" in sets_by_path(index(**settings, exemplars=str(tmp_path / "clean")))["0.wav"]
    assert "can only test what shares audio" in caplog.text


def test_marks_alone_tell_other_takes_from_the_ones_that_were_learned():
    def takes(numbers):
        sounds = [synthesise(name, take) for name in CLASSES for take in numbers]
        return sounds + [tone(600, seconds, seed=take) for seconds in (0.2, 2) for take in numbers]

    learned = [marks_of([sound], 44_100) for sound in takes(range(5))]
    assert not seen_among([marks_of([sound], 44_100) for sound in takes(range(5, 10))], learned)
    converted = [marks_of([soxr.resample(sound, 44_100, RATE)], RATE) for sound in takes([0])]
    assert len(seen_among(converted, learned)) == len(converted)


@pytest.mark.parametrize(("most", "seconds"), [(10_000, 1.5), (100, 15)])
def test_marks_are_small_and_bounded_and_still_know_excerpts(tmp_path, most, seconds):
    recordings = [noise(0, 60), np.zeros(RATE), noise(1, 60)]
    with h5py.File(tmp_path / "marks.h5", "w") as file:
        write_marks(file, [marks_of([samples], RATE) for samples in recordings], most)
        stored = read_marks(file)
    assert sum(recording.marks.nbytes for recording in stored) <= min(10_000, 20 * most)
    excerpts = [marks_of([cut(noise(seed, 60), 20.123, seconds)], RATE) for seed in range(3)]
    assert seen_among(excerpts, stored) == {0, 1}


def test_marks_stay_comparable_with_those_in_stored_models():
    stored = load_marks(ROOT / "tests/released/marks_v1.h5", ["noise"])
    assert seen_among([marks_of([noise(0, 5)], RATE)], stored)
