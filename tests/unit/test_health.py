"""What counts as recorded, and which channels are heard."""

import numpy as np
import pytest
import soundfile

from recorder_files import TRIGGERED, as_integers, triggered, write_wav
from weaksound.audio import containers
from weaksound.audio.chosen_channel import hearing
from weaksound.audio.waveforms import read_excerpts, read_waveform
from weaksound.core.errors import InputError
from weaksound.corpus.settings import CorpusSettings
from weaksound.store.reader import decoded_whole, facts_of

RATE = 8000


def noise(seconds, level=0.01, seed=0):
    return np.random.default_rng(seed).normal(0, level, round(seconds * RATE))


def zeros(seconds):
    return np.zeros(round(seconds * RATE))


def last_bit(seconds, values=(-1, 0, 1)):
    return np.random.default_rng(1).choice(values, round(seconds * RATE)) / 32768


def clipped(seconds):
    return noise(seconds, 3).clip(-1, 1)


def facts(path):
    return facts_of(decoded_whole(path))


STRETCHES = {
    "dead": ([last_bit(5)], [(0, 5, "dead")]),
    "dead, never zero": ([last_bit(5, (-1, 1))], [(0, 5, "dead")]),
    "dead, off centre": ([last_bit(5) + 0.125], [(0, 5, "dead")]),
    "dead, with clicks": ([noise(0.01), last_bit(11.98), noise(0.01)], [(0, 12, "dead")]),
    "clipped below full scale": ([0.89 * clipped(2)], [(0, 2, "clipped")]),
    "dies": ([noise(3), last_bit(4)], [(3, 7, "dead")]),
    "dead for a minute": ([noise(1), last_bit(61), noise(1)], [(1, 62, "dead")]),
    "zeros": ([zeros(0.05)], [(0, 0.05, "zeros")]),
    "turns to zeros": ([noise(3), zeros(2.05)], [(3, 5.05, "zeros")]),
    "drops out": ([noise(3), zeros(2), noise(1)], [(3, 5, "zeros")]),
    "clipped": ([clipped(2), noise(0.2), clipped(3)], [(0, 5.2, "clipped")]),
    "clipped for a while": ([noise(9), clipped(11), noise(1)], [(9, 20, "clipped")]),
    "a close call": ([noise(2), clipped(2), noise(2)], []),
    "a loud tone": ([0.999 * np.sin(np.arange(5 * RATE) * 0.37)], []),
    "quiet": ([noise(5, 2 / 32768)], []),
    "as faint between calls": ([last_bit(9), noise(1), last_bit(9), noise(1), last_bit(2)], []),
    "gated": ([zeros(9), noise(1), zeros(9)], []),
    "one sample": ([np.array([0.1])], []),
    "padded": ([noise(1), zeros(0.5)], []),
}


@pytest.mark.parametrize("case", STRETCHES)
def test_which_stretches_count_as_recorded(tmp_path, monkeypatch, case):
    monkeypatch.setattr(containers, "_BLOCK_SAMPLES", 30_001)
    parts, expected = STRETCHES[case]
    found = facts(write_wav(tmp_path / "a.wav", as_integers(np.concatenate(parts)), RATE))
    assert list(found.unusable) == expected
    assert len(found.notes) == len(expected)


@pytest.mark.parametrize(("subtype", "level"), [("PCM_24", 1e-5), ("FLOAT", 1e-9), ("FLOAT", 3000)])
def test_a_fine_file_counts_at_any_gain(tmp_path, subtype, level):
    soundfile.write(path := tmp_path / "a.wav", noise(3, level), RATE, subtype)
    assert not facts(path).unusable


def test_a_recorder_that_nothing_triggered_was_listening(tmp_path):
    stored, heard = triggered(20)
    expanded = as_integers(np.r_[noise(1), zeros(20)])
    for samples in (stored, heard, expanded):
        assert not facts(write_wav(tmp_path / "a.wav", samples, RATE, TRIGGERED)).unusable


def with_call(background, at, hertz=900, level=0.03):
    call = level * np.sin(np.arange(RATE) * 2 * np.pi * hertz / RATE)
    return background + np.r_[zeros(at), call, zeros(len(background) / RATE - at - 1)]


GOOD, HISS = with_call(noise(20, 0.001), 15), noise(20, 0.1, seed=2)
HUM = 0.03 * np.sin(np.arange(20 * RATE) * 0.7) + noise(20, 0.001)
RAIN = np.convolve(noise(20, 0.02, seed=3), np.ones(4), "same")
PAIRS = {
    "the left hisses": (HISS, GOOD, [1], "channel 1 only hisses, and is left out"),
    "the right hisses": (GOOD, HISS, [0], "channel 2 only hisses, and is left out"),
    "a hiss over the same sound": (
        HISS + GOOD,
        GOOD,
        [1],
        "channel 1 only hisses, and is left out",
    ),
    "a hiss beside a steady sound": (HISS, HUM, [1], "channel 1 only hisses, and is left out"),
    "one is dead": (last_bit(20), GOOD, [0, 1], "channel 1 is dead; the rest is heard"),
    "steady rain beside a faint hiss": (RAIN, noise(20, 1e-4), [0, 1], ""),
    "unequal gains": (with_call(noise(20, 0.001, seed=4), 15) * 10, GOOD, [0, 1], ""),
    "each has a sound": (with_call(HISS / 10, 18, 2000, 0.3), GOOD, [0, 1], ""),
    "only one has a sound": (noise(20, 0.001, seed=4), GOOD, [0, 1], ""),
}


@pytest.mark.parametrize("case", PAIRS)
def test_only_a_channel_that_drowns_the_other_is_left_out(tmp_path, monkeypatch, case):
    monkeypatch.setattr(containers, "_BLOCK_SAMPLES", 10 * RATE)
    *channels, heard, note = PAIRS[case]
    soundfile.write(path := tmp_path / "a.wav", as_integers(np.column_stack(channels)), RATE)
    expected = np.column_stack(channels)[:, heard].mean(axis=1)
    np.testing.assert_allclose(read_waveform(path, RATE), expected, atol=1e-4)
    (excerpt,), _ = read_excerpts(path, np.array([[8, 9]]))
    np.testing.assert_allclose(excerpt, expected[8 * RATE : 9 * RATE], atol=1e-4)
    assert ("".join(facts(path).notes), facts(path).unusable) == (note, ())


@pytest.mark.parametrize(
    ("channel", "expected"), [(1, HISS), (2, GOOD), ("mix", (HISS + GOOD) / 2)]
)
def test_a_chosen_channel_is_heard_whatever_it_holds(tmp_path, channel, expected):
    soundfile.write(pair := tmp_path / "a.wav", np.c_[HISS, GOOD], RATE)
    soundfile.write(mono := tmp_path / "b.wav", expected, RATE)
    with hearing(channel):
        for path in (pair, mono):
            np.testing.assert_allclose(read_waveform(path, RATE), expected, atol=1e-4)
            (excerpt,), _ = read_excerpts(path, np.array([[8, 9]]))
            np.testing.assert_allclose(excerpt, expected[8 * RATE : 9 * RATE], atol=1e-4)
    with hearing(3), pytest.raises(InputError, match="has 2 channels, and so no channel 3"):
        read_excerpts(pair, np.array([[0, 1]]))


@pytest.mark.parametrize("channel", ["left", 0, True])
def test_a_channel_is_a_number_or_mix(channel):
    assert CorpusSettings(archive="a", channel="2").channel == 2  # as Snakemake's --config has it
    with pytest.raises(ValueError, match="a number from 1"):
        CorpusSettings(archive="a", channel=channel)
