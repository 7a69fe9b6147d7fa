import numpy as np
import soxr

from helpers import RATE, index, write_audio, write_compressed, write_events, write_tagged
from weaksound.corpus import copies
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


def test_close_sketches_are_found_among_thousands_of_one_length():
    rng = np.random.default_rng(0)
    bits = rng.random((3000, 1024)) < 0.5
    bits[-100:] = bits[:100] ^ (rng.random((100, 1024)) < 0.2)
    pairs, _ = copies._close_pairs(np.packbits(bits, axis=1), np.ones(3000))
    assert sorted(pairs.tolist()) == [[row, 2900 + row] for row in range(100)]
