"""Recordings as recorders, phones and accidents leave them."""

import numpy as np
import pytest

from helpers import RATE, write_audio, write_compressed
from weaksound.audio import containers
from weaksound.audio.containers import BadRecordingError
from weaksound.audio.discover import find_audio
from weaksound.audio.probe import probe
from weaksound.audio.waveforms import read_waveform

NOISE = np.random.default_rng(0).normal(0, 0.1, 2 * RATE).astype(np.float32)


def rewritten(path, change, samples=NOISE, **options):
    data = bytearray(write_audio(path, samples, **options).read_bytes())
    path.write_bytes(change(data) or data)
    return probe(path, max_minutes=1)


def put(position, content):
    def change(data):
        start = data.index(position) + len(position) if isinstance(position, bytes) else position
        data[start : start + len(content)] = content

    return change


@pytest.mark.parametrize("name", ["a.mp3", "mislabelled.wav"])
def test_an_mp3_with_no_length_header_is_read_whole(tmp_path, name):
    samples = np.r_[NOISE[: RATE // 4], 0.1 * np.sin(np.arange(7 * RATE // 4) * 0.06)]
    found = rewritten(
        tmp_path / name,
        lambda data: data[data.index(b"\xff\xfb", 4) :],
        samples,
        format="MP3",
        bitrate_mode="VARIABLE",
        compression_level=0.2,
    )
    assert (found.seconds, found.notes) == (pytest.approx(2, abs=0.06), [])


@pytest.mark.parametrize("name", ["a.mp3", "a.ogg"])
def test_joined_streams_are_read_whole(tmp_path, name):
    second = write_audio(tmp_path / f"b{name}", NOISE[::-1]).read_bytes()
    assert rewritten(tmp_path / name, lambda data: data + second).seconds == pytest.approx(
        4, abs=0.1
    )


def test_a_flac_of_unknown_length_is_read_whole_and_still_limited(tmp_path):
    assert rewritten(tmp_path / "a.flac", put(22, bytes(4))).seconds == 2
    with pytest.raises(BadRecordingError, match="too long"):
        probe(tmp_path / "a.flac", max_minutes=0.01)


@pytest.mark.parametrize("stated", [0, RATE, 2**32 - 1])
@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "FLOAT"])
def test_a_wav_is_read_whole_whatever_size_its_header_states(tmp_path, stated, subtype):
    size = put(b"data", stated.to_bytes(4, "little"))
    found = rewritten(tmp_path / "a.wav", size, subtype=subtype)
    assert bool(found.notes) == (stated < 2**32 - 1)
    np.testing.assert_allclose(read_waveform(tmp_path / "a.wav", RATE), NOISE, atol=1e-4)


def test_samples_that_look_like_a_chunk_do_not_end_a_wav(tmp_path):
    def change(data):
        put(b"data", (1000).to_bytes(4, "little"))(data)
        put(1044, b"LIST" + (500).to_bytes(4, "little"))(data)

    assert rewritten(tmp_path / "a.wav", change).seconds == 2


def test_an_outdated_header_of_a_rarer_kind_is_named(tmp_path):
    found = rewritten(tmp_path / "a.au", put(8, (1000).to_bytes(4, "big")))
    assert found.notes == ["its header counts only part of it; only that part is read"]


@pytest.mark.parametrize(("name", "channels"), [("a.flac", 6), ("a.mp3", 2), ("a.wav", 12)])
def test_ffmpeg_averages_any_channels(tmp_path, name, channels):
    smooth = np.sin(np.arange(RATE) / 20) * np.hanning(RATE) / 4
    unfinish = put(b"data", bytes(4)) if name == "a.wav" else lambda data: None
    rewritten(tmp_path / name, unfinish, smooth[:, None] * np.linspace(0, 2, channels))
    np.testing.assert_allclose(read_waveform(tmp_path / name, RATE), smooth, atol=0.01)


def test_an_outdated_rf64_is_read_whole_and_an_outdated_aiff_is_refused(tmp_path):
    assert rewritten(tmp_path / "a.rf64", put(28, (1000).to_bytes(8, "little"))).seconds == 2
    with pytest.raises(BadRecordingError, match="header counts only part"):
        rewritten(tmp_path / "a.aiff", put(b"SSND", (1008).to_bytes(4, "big")))


@pytest.mark.parametrize(
    "tail", [b"guan" + (600).to_bytes(4, "little") + b"x" * 600, b"ID3" + b"\xff" * 600]
)
def test_metadata_after_the_audio_is_not_taken_for_sound(tmp_path, tail):
    found = rewritten(tmp_path / "a.wav", lambda data: data + tail)
    assert (found.seconds, found.notes) == (2, [])


@pytest.mark.parametrize("name", ["a.wav", "a.aiff", "a.flac", "a.mp3"])
def test_a_cut_file_is_named_with_both_lengths(tmp_path, name):
    found = rewritten(tmp_path / name, lambda data: data[: len(data) // 4])
    assert found.seconds == pytest.approx(0.5, abs=0.1)
    assert f"header says 2.0 s, and {found.seconds:.1f} s are there" in found.notes[-1]


def test_a_cut_ogg_is_named(tmp_path):
    found = rewritten(tmp_path / "a.ogg", lambda data: data[: len(data) * 2 // 3])
    assert 0.5 < found.seconds < 1.5
    assert found.notes == ["cut off (its stream has no end)"]


@pytest.mark.parametrize(
    ("name", "codec"), [("a.m4a", "aac"), ("a.mp4", "aac"), ("a.aac", "aac"), ("a.webm", "libopus")]
)
def test_what_phones_write_is_found_and_read(tmp_path, name, codec):
    found = probe(write_compressed(tmp_path / name, NOISE, codec, 48_000), max_minutes=1)
    assert (found.seconds, found.notes) == (pytest.approx(len(NOISE) / 48_000, abs=0.05), [])
    assert find_audio(tmp_path) == [name]


@pytest.mark.parametrize(("name", "kind"), [("a.bwf", "WAV"), ("a.aifc", "AIFF")])
def test_what_field_recorders_write_is_found_and_read(tmp_path, name, kind):
    assert probe(write_audio(tmp_path / name, NOISE, format=kind), max_minutes=1).seconds == 2
    assert find_audio(tmp_path) == [name]


def test_a_playlist_does_not_make_the_decoder_open_other_files(tmp_path):
    write_audio(tmp_path / "other.wav", NOISE)
    (tmp_path / "a.mp3").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(BadRecordingError, match="unreadable"):
        probe(tmp_path / "a.mp3", max_minutes=1)


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
@pytest.mark.parametrize(
    "samples",
    [np.c_[NOISE, -NOISE], np.c_[NOISE, NOISE], NOISE + 0.3],
    ids=["antiphase", "stereo", "offset"],
)
def test_cancelling_channels_and_an_offset_give_the_plain_sound(
    tmp_path, monkeypatch, name, samples
):
    monkeypatch.setattr(containers, "_BLOCK_SAMPLES", 40_000)
    path = write_audio(tmp_path / name, samples)
    np.testing.assert_allclose(read_waveform(path, RATE), NOISE, atol=2e-3)
