import numpy as np
import pandas as pd
import pytest
import soxr

from helpers import RATE, index, write_audio, write_compressed, write_events, write_tagged
from weaksound.audio import copies
from weaksound.audio.overlaps import overlaps
from weaksound.core.marks import MARK, Marks
from weaksound.corpus.index import index_audio
from weaksound.corpus.splits import split_corpus
from weaksound.corpus.synthetic import synthesise, write_synthetic

CONVERSIONS = {
    ".ogg": write_audio,
    ".mp3": lambda path, samples: write_audio(path, samples / 2),
    ".m4a": lambda path, samples: write_compressed(path, samples, "aac"),
    ".flac": lambda path, samples: write_audio(path, soxr.resample(-samples, RATE, 16_000), 16_000),
}


def write_with_copies(folder, takes=8):
    for name in ("knock", "keys"):
        for take in range(takes):
            samples, suffix = synthesise(name, take), list(CONVERSIONS)[take % 4]
            write_audio(folder / f"{name}/{take}.wav", samples)
            CONVERSIONS[suffix](folder / f"{name}/copy{take}{suffix}", samples)
    return folder


def test_converted_copies_are_reported_and_stay_on_one_side(tmp_path, caplog):
    corpus = index(write_with_copies(tmp_path))
    originals = corpus.recordings["path"].str.replace(r"(copy)?(\d)\.\w+", r"\2.wav", regex=True)
    assert list(corpus.recordings["original"]) == list(originals)
    assert "16 recordings are copies" in caplog.text
    for fold in range(4):
        sets = split_corpus(corpus, fold=fold, parts=4, seed=0)["set"]
        assert sets.groupby(originals).nunique().max() == 1
    assert index(tmp_path, copies="identical").recordings["original"].nunique() == 32


def test_a_converted_copy_joins_its_originals_official_fold(tmp_path):
    write_with_copies(tmp_path)
    (tmp_path / "keys/copy0.ogg").rename(tmp_path / "keys/copy1.ogg")
    corpus = index(tmp_path, pattern=r"(?P<fold>\d)")
    sets = split_corpus(corpus, fold=0, parts=8, seed=0).set_index("path")["set"]
    assert list(sets[["keys/0.wav", "keys/copy1.ogg", "keys/1.wav"]]) == [
        "test",
        "test",
        "validation",
    ]


def test_distinct_takes_of_one_sound_are_no_copies(tmp_path):
    write_synthetic(tmp_path, 20)
    write_events(tmp_path, {"beep": 20})
    write_tagged(tmp_path, 60)  # the same tones at the same times, over other noise
    recordings = index(tmp_path).recordings
    assert recordings["original"].nunique() == len(recordings) == 480


def test_other_events_over_one_background_are_no_copies(tmp_path):
    background = np.random.default_rng(0).normal(0, 0.02, 2 * RATE)
    for take in range(8):
        event, samples = synthesise("drawer", take), background.copy()
        samples[: len(event)] += event * 0.008 * np.sqrt(len(samples)) / np.linalg.norm(event)
        write_audio(tmp_path / f"{take % 2}/{take}.wav", samples)
    assert index(tmp_path).recordings["original"].nunique() == 8


def test_copies_are_found_among_thousands_of_one_length():
    rng, marks = np.random.default_rng(0), np.zeros((3000, 16), MARK)
    bits = rng.random((*marks.shape, 128)) < 0.5
    bits[-100:] = bits[:100] ^ (rng.random(bits[:100].shape) < 0.2)
    marks["time"], marks["bits"] = 250 * np.arange(16), np.packbits(bits, axis=2)
    recordings = [Marks(4000, row) for row in marks]
    pairs = {tuple(sorted(overlap[:2])) for overlap in overlaps(recordings, recordings)}
    assert pairs == {(row, 2900 + row) for row in range(100)}


LOW_RATE = 16_000


def ambience(seed, seconds, level=0.05):
    """Noise that swells and fades, and is different for every seed."""
    rng, count = np.random.default_rng(seed), round(seconds * LOW_RATE)
    swell = 1 + 0.8 * np.sin(np.arange(count) * 5 / LOW_RATE + seed)
    return level * swell * rng.standard_normal(count)


def originals(folder, recordings):
    """Write samples by their files' names, and return the original of each."""
    for name, samples in recordings.items():
        write_audio(folder / name, samples, LOW_RATE)
    files = pd.DataFrame({"path": list(recordings), "exemplar": False})
    return list(index_audio(folder, files, max_minutes=30).audio["original"])


OPENINGS = {
    "beep": 0.9 * np.sin(np.arange(LOW_RATE) * 0.4),
    "voice note": ambience(100, 3, 0.1),
    "long voice note": ambience(100, 25, 0.1),
}


@pytest.mark.parametrize("level", [0.05, 0.0003])
@pytest.mark.parametrize("opening", OPENINGS)
def test_a_shared_opening_makes_no_copies_and_hides_none(tmp_path, opening, level):
    takes = {f"{n}.wav": np.r_[OPENINGS[opening], ambience(n, 2, level)] for n in range(5)}
    assert originals(tmp_path, takes | {"copy.wav": 0.8 * takes["3.wav"]}) == [*takes, "3.wav"]


def test_one_beep_and_then_one_sound_at_other_times_make_no_copies(tmp_path):
    sound, takes = ambience(0, 0.3), {}
    for pause in range(1, 5):
        takes[f"{pause}.wav"] = np.r_[OPENINGS["voice note"], np.zeros(pause * LOW_RATE), sound]
    assert originals(tmp_path, takes) == list(takes)


TRIM, SILENCE = round(0.3 * LOW_RATE), np.zeros(21 * LOW_RATE)
DITHER = np.random.default_rng(0).normal(0, 2e-5, len(SILENCE))
EDITS = {
    "start trimmed.wav": lambda samples: samples[TRIM:],
    "end trimmed.wav": lambda samples: samples[:-TRIM],
    "start trimmed.mp3": lambda samples: samples[TRIM:],
    "after silence.wav": lambda samples: np.r_[SILENCE, samples],
    "trimmed, after silence.ogg": lambda samples: np.r_[SILENCE, samples[TRIM:]],
    "after dither.wav": lambda samples: np.r_[DITHER, samples],
    "before silence.wav": lambda samples: np.r_[samples, SILENCE],
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_copy_that_is_trimmed_or_padded_with_silence_is_found(tmp_path, edit):
    takes = {"a.wav": ambience(0, 2), "b.wav": ambience(1, 2)}
    assert originals(tmp_path, takes | {edit: EDITS[edit](takes["b.wav"])}) == [*takes, "b.wav"]


def test_recordings_that_all_start_with_silence_are_told_by_what_follows(tmp_path):
    takes = {f"{n}.wav": np.r_[SILENCE, ambience(n, 2)] for n in range(3)}
    assert originals(tmp_path, takes | {"copy.ogg": takes["1.wav"]}) == [*takes, "1.wav"]


def test_copies_longer_than_what_is_compared_are_found(tmp_path):
    whole = ambience(0, 130)
    takes = {"a.wav": whole, "trimmed.wav": whole[TRIM:], "late.wav": np.r_[DITHER, whole]}
    assert originals(tmp_path, takes) == ["a.wav"] * 3


def test_a_voice_note_alone_does_not_tie_the_recordings_that_open_with_it(tmp_path):
    note = OPENINGS["voice note"]
    takes = {"note.wav": note} | {f"{n}.wav": np.r_[note, ambience(n, 1.5)] for n in range(3)}
    assert originals(tmp_path, takes) == list(takes)


def test_each_recording_is_compared_with_only_a_few(tmp_path, monkeypatch):
    compared = []
    monkeypatch.setattr(copies, "compare", lambda *pair: compared.append(pair))
    note = OPENINGS["voice note"]
    originals(tmp_path, {f"{n}.wav": np.r_[note, ambience(n, 0.3)] for n in range(40)})
    assert 0 < len(compared) <= 60
