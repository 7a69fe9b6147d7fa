"""Sounds keep their times across gaps and damage, whether a file is read whole or sought in."""

import tracemalloc

import av
import numpy as np
import pytest

from helpers import write_audio
from weaksound.audio import ffmpeg
from weaksound.audio.clock import Stamped, with_gaps
from weaksound.audio.containers import BadRecordingError, decode
from weaksound.audio.probe import probe
from weaksound.audio.waveforms import read_excerpts, read_waveform

RATE, SECONDS = 48_000, 6
NOISE = np.random.default_rng(0).normal(0, 0.1, SECONDS * RATE).astype(np.float32)
CODECS = {
    "a.webm": "libopus",
    "a.m4a": "aac",
    "alac.m4a": "alac",
    "a.flac": "flac",
    "a.opus": "libopus",
    "flac.ogg": "flac",
}


def encode(path, delay=lambda seconds: 0, codec=None, samples=NOISE):
    """Write noise, with each packet's timestamp later by its `delay` in seconds."""
    if path.name == "a.ogg":
        return write_audio(path, samples, RATE)
    with av.open(str(path), "w") as file:
        stream = file.add_stream(codec or CODECS[path.name], rate=RATE, layout="mono")
        if stream.name == "aac":  # quick, and with no noise that the decoder makes up
            stream.options = {"aac_coder": "fast", "aac_pns": "0"}
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        for packet in stream.encode(frame) + stream.encode(None):
            ticks = round(delay(float(packet.pts * packet.time_base)) / packet.time_base)
            packet.pts = packet.dts = packet.pts + ticks
            file.mux(packet)
    return path


def damage(path, start, size, filling="noise"):
    data = bytearray(path.read_bytes())
    data[start : start + size] = (
        bytes(size) if filling == "zeros" else np.random.default_rng(0).bytes(size)
    )
    path.write_bytes(data)
    return path


def time_of(second, path):
    """Return when the noise of a certain second is heard."""
    samples, size = read_waveform(path, RATE), 1 << 19
    sought = NOISE[second * RATE :][: RATE // 4]
    match = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(sought, size).conj())
    return match.argmax() / RATE


def notes_of(path):
    return probe(path, max_minutes=1).notes


def without_a_clock(path):
    """Return all the samples that FFmpeg decodes, one after another."""
    with av.open(str(path)) as file:
        return np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])


@pytest.mark.parametrize("name", ["a.webm", "a.m4a"])
@pytest.mark.parametrize("gap", [1, 0.04])
def test_a_gap_in_timestamps_is_silence(tmp_path, name, gap):
    path = encode(tmp_path / name, lambda seconds: gap * (seconds > 2.98))
    assert time_of(1, path) == 1
    assert time_of(5, path) == pytest.approx(5 + gap, abs=0.001)
    assert not read_waveform(path, RATE)[round(3.0 * RATE) : round((2.98 + gap) * RATE)].any()
    assert notes_of(path) == [
        f"{gap:.2f} s of it are missing, first at 3.0 s; silence takes their place"
    ]


@pytest.mark.parametrize("filling", ["zeros", "noise"])
@pytest.mark.parametrize("name", ["a.webm", "a.m4a", "alac.m4a", "a.flac", "a.ogg", "a.opus"])
def test_a_damaged_stretch_moves_nothing_after_it(tmp_path, name, filling):
    size = (path := encode(tmp_path / name)).stat().st_size
    damage(path, size // 3, size // 6, filling)
    assert time_of(5, path) == pytest.approx(5, abs=0.001)
    assert "silence takes their place" in notes_of(path)[-1]


@pytest.mark.parametrize("name", ["a.m4a", "a.flac"])
def test_a_damaged_start_moves_nothing_after_it(tmp_path, name):
    with av.open(str(path := encode(tmp_path / name))) as file:
        start = next(file.demux()).pos
    assert time_of(5, damage(path, start, path.stat().st_size // 6)) == 5
    assert np.abs(read_waveform(path, RATE)).max() < 1
    assert "first at 0.0 s" in notes_of(path)[-1]


def test_an_ogg_is_read_on_after_damage_that_is_longer_than_a_page(tmp_path):
    path = encode(tmp_path / "a.ogg", samples=np.r_[np.tile(NOISE[:RATE], 20), NOISE[RATE:]])
    damage(path, 40_000, 100_000)
    assert probe(path, max_minutes=1).seconds == pytest.approx(25, abs=0.05)


def test_damage_to_a_format_without_timestamps_says_what_it_may_do(tmp_path):
    path = damage(encode(tmp_path / "a.aac", codec="aac"), 10_000, 5000)
    assert "what follows them may come early" in notes_of(path)[0]


JITTER = np.random.default_rng(0).uniform(0, 0.018, 1000)
NO_GAPS = {
    "only the encoder's delay": lambda seconds: 0,
    "jitter": lambda seconds: JITTER[round(seconds * 50)],
    "a stall that is made up for": lambda seconds: (
        max(0, 0.3 - (seconds - 3) * 0.9) * (seconds > 3)
    ),
    "drift": lambda seconds: 0.02 * seconds,
}


@pytest.mark.parametrize("name", ["a.webm", "a.m4a"])
@pytest.mark.parametrize("cause", NO_GAPS)
def test_an_intact_file_gains_no_silence(tmp_path, name, cause):
    path = encode(tmp_path / name, NO_GAPS[cause])
    np.testing.assert_array_equal(read_waveform(path, RATE), without_a_clock(path))
    assert not any("missing" in note for note in notes_of(path))


@pytest.mark.parametrize("name", ["a.webm", "a.flac", "a.ogg", "a.opus", "flac.ogg"])
def test_joined_streams_gain_no_silence(tmp_path, name):
    path = encode(tmp_path / name, samples=NOISE[: 3 * RATE])
    path.write_bytes(2 * path.read_bytes())
    found = probe(path, max_minutes=1)
    assert (found.seconds, found.notes) == (len(without_a_clock(path)) / RATE, [])
    assert found.seconds == pytest.approx(6, abs=0.1)


def test_a_clock_that_starts_late_is_named(tmp_path):
    path = encode(tmp_path / "a.webm", lambda seconds: 30)
    assert time_of(1, path) == pytest.approx(1, abs=0.01)
    assert notes_of(path) == ["its clock starts at 30.0 s, which counts as 0"]


def test_an_absurd_gap_is_closed_and_named(tmp_path):
    path = encode(tmp_path / "a.webm", lambda seconds: 1e6 * (seconds > 2.98))
    assert time_of(5, path) == 5
    assert "its clock leaps by 1000000 s at 3.0 s" in notes_of(path)[0]


def test_a_long_gap_takes_little_memory_and_counts_against_the_limit(tmp_path):
    path = encode(tmp_path / "a.webm", lambda seconds: 3000 * (seconds > 3))
    tracemalloc.start()
    with decode(path) as sound:
        seconds = sum(map(len, sound.blocks)) / RATE
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert seconds == pytest.approx(3006, abs=0.01)
    assert peak < 20e6
    with pytest.raises(BadRecordingError, match="too long"):
        probe(path, max_minutes=1)


def gaps_among(lags):
    """Return the gaps in ms before frames of 20 ms, given by how many ms each is late."""
    frames = [Stamped(None, 20 * n + round(lag), 20, False) for n, lag in enumerate(lags)]
    return {n: gap for n, (gap, _) in enumerate(with_gaps(frames, 1000, [])) if gap}


def test_only_a_lasting_step_in_the_timestamps_is_a_gap():
    frames, jitter = np.arange(20_000), np.random.default_rng(0).uniform(-40, 40, 20_000)
    assert gaps_among(jitter) == {}
    assert gaps_among(jitter + 1000 * (frames >= 500)) == {500: pytest.approx(1000, abs=80)}
    assert gaps_among(-0.5 * (frames % 100)) == {}  # a fast clock that is set back now and then
    assert gaps_among(1e5 * (frames == 500) - 1e5 * (frames == 900)) == {}
    assert gaps_among(20 * (frames[:300] // 100)) == {100: 20, 200: 20}
    assert gaps_among(-10_000 * (frames >= 500) + 300 * (frames >= 550)) == {550: 300}


def test_many_long_gaps_add_an_hour_at_most():
    assert sum(gaps_among(np.arange(1000) * 600_000).values()) == 3_600_000


@pytest.mark.parametrize(
    ("name", "codec", "tolerance"),
    [("a.caf", "adpcm_ima_qt", 0.02), ("a.caf", "alac", 1e-4), ("a.oga", "flac", 1e-4)],
)
def test_codecs_that_libsndfile_lacks_are_read_in_caf_and_ogg(tmp_path, name, codec, tolerance):
    smooth = (np.sin(np.arange(RATE) / 20) * np.hanning(RATE) / 4 + NOISE[:RATE] / 50).astype("f")
    path = encode(tmp_path / name, codec=codec, samples=smooth)
    np.testing.assert_allclose(read_waveform(path, RATE), smooth, atol=tolerance)
    assert notes_of(path) == []


SPANS = np.array([[4.2, 4.7], [0, 0.4], [0.3, 1], [2.5, 3.5], [5.5, 9], [20, 24]])


def assert_excerpts_are_those_of_a_whole_decode(path, spans=SPANS):
    whole, (excerpts, rate) = read_waveform(path, RATE), read_excerpts(path, spans)
    assert rate == RATE
    for excerpt, (start, end) in zip(excerpts, np.rint(spans * RATE).astype(int), strict=True):
        np.testing.assert_allclose(excerpt, whole[start:end], atol=1e-6)


@pytest.mark.parametrize("name", ["a.flac", "a.m4a", "alac.m4a"])
def test_seeking_is_exact_and_decodes_little(tmp_path, monkeypatch, name):
    assert_excerpts_are_those_of_a_whole_decode(path := encode(tmp_path / name))
    decoded, samples_of = [], ffmpeg._samples_of
    monkeypatch.setattr(ffmpeg, "_samples_of", lambda f: decoded.append(f.samples) or samples_of(f))
    read_excerpts(path, np.array([[5.0, 5.2], [5.8, 9]]))
    assert 0 < sum(decoded) < 2 * RATE


@pytest.mark.parametrize("name", ["a.flac", "a.m4a"])
def test_excerpts_in_and_after_damage_are_on_the_same_clock(tmp_path, name):
    size = (path := encode(tmp_path / name)).stat().st_size
    damage(path, size // 3, size // 6, "zeros")
    for span in SPANS:
        assert_excerpts_are_those_of_a_whole_decode(path, span[None])


@pytest.mark.parametrize(("name", "cause"), [("a.m4a", "drift"), ("a.webm", "jitter")])
def test_timestamps_that_do_not_count_samples_are_not_sought_by(tmp_path, name, cause):
    assert_excerpts_are_those_of_a_whole_decode(encode(tmp_path / name, NO_GAPS[cause]))


def test_joined_flac_streams_are_not_sought_in(tmp_path):
    first = encode(tmp_path / "a.flac", samples=NOISE[: 3 * RATE]).read_bytes()
    path = encode(tmp_path / "a.flac", samples=NOISE[3 * RATE :])
    path.write_bytes(first + path.read_bytes())
    for span in SPANS:
        assert_excerpts_are_those_of_a_whole_decode(path, span[None])
