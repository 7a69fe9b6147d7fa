"""Triggered, slowed and damaged files give each sound at the time that it was recorded."""

import av
import numpy as np
import pandas as pd
import pytest
import soundfile

from recorder_files import BUFFER, TRIGGERED, as_integers, triggered, write_wav
from weaksound.audio import containers
from weaksound.audio.containers import true_length
from weaksound.audio.waveforms import read_excerpts, read_waveform
from weaksound.corpus.reviewing import bound_to_corpus
from weaksound.labels.editor_times import with_true_times
from weaksound.labels.label import Label
from weaksound.store.reader import decoded_whole, facts_of

RATE = 32_000
NOISE = np.random.default_rng(0).normal(0, 0.1, 6 * RATE).astype(np.float32)
STORED, HEARD = triggered(7, NOISE[:BUFFER], 3, NOISE[BUFFER : 3 * BUFFER], 70)


def facts(path):
    return facts_of(decoded_whole(path))


@pytest.mark.parametrize(
    ("name", "comment"),
    [("20240512_045930T.WAV", TRIGGERED), ("renamed.wav", TRIGGERED), ("stripped.flac", "")],
)
def test_a_triggered_file_is_what_its_recorder_heard(tmp_path, name, comment):
    path = write_wav(tmp_path / name, STORED, RATE, comment)
    if path.suffix == ".flac":
        soundfile.write(path, STORED, RATE)
    np.testing.assert_array_equal(read_waveform(path, RATE) * 32768, HEARD)
    (excerpt,), _ = read_excerpts(path, np.array([[6.0, 7.0]]))
    np.testing.assert_array_equal(excerpt * 32768, HEARD[6 * RATE : 7 * RATE])
    assert excerpt.any()
    assert true_length(path)[:2] == (len(HEARD) / RATE, RATE)
    assert facts(path).notes == ("triggered; the 40.9 s that its recorder skipped are put back",)
    assert not facts(path).unusable


@pytest.mark.parametrize("cut", [0, 1, 31, 32, 100, 255, 256])
def test_a_marker_may_lie_across_blocks(tmp_path, monkeypatch, cut):
    monkeypatch.setattr(containers, "_BLOCK_SAMPLES", BUFFER + cut)
    start = BUFFER - 244 + 256  # so that it begins with a sound, and only its name tells
    path = write_wav(tmp_path / "045930T.WAV", STORED[start:], RATE)
    np.testing.assert_array_equal(read_waveform(path, RATE) * 32768, HEARD[8 * BUFFER - 244 :])


def test_the_stored_clock_leads_to_the_same_samples(tmp_path):
    clock = decoded_whole(write_wav(tmp_path / "a.wav", STORED, RATE, TRIGGERED)).sound.stored_clock
    for place in (100, 20_000, 32_700, 33_100, 60_000):
        now = round(clock.true_time(place / RATE) * RATE)
        np.testing.assert_array_equal(HEARD[now : now + 20], STORED[place : place + 20])


def test_last_bits_before_zeros_are_no_marker(tmp_path):
    bits = np.random.default_rng(0).choice([-1, 1], 32)
    parts = [np.zeros(BUFFER), bits, np.zeros(300), -np.ones(40), np.zeros(300), np.ones(40)]
    samples = np.concatenate([*parts, np.zeros(300)]).astype("<i2")
    assert facts(write_wav(tmp_path / "a.wav", samples, RATE, TRIGGERED)).seconds == pytest.approx(
        len(samples) / RATE
    )


@pytest.mark.parametrize(
    ("stored_rate", "guano", "rate"),
    [
        (32_000, "TE: 10\nSamplerate: 320000", 320_000),
        (32_000, "TE: 10", 320_000),
        (32_000, "TE: 10\nSamplerate: 32000", 320_000),
        (96_000, "TE: 10\nSamplerate: 96000", 96_000),
        (384_000, "TE: 10", 384_000),
        (32_000, "TE: 1", 32_000),
        (32_000, "TE: 0", 32_000),
        (32_000, "TE: nan", 32_000),
    ],
)
def test_time_expansion_is_undone(tmp_path, stored_rate, guano, rate):
    path = write_wav(tmp_path / "a.wav", samples := as_integers(NOISE), stored_rate, guano=guano)
    found = facts(path)
    assert (found.seconds, found.sample_rate) == true_length(path)[:2] == (len(NOISE) / rate, rate)
    assert len(found.notes) == (rate != stored_rate)
    (excerpt,), _ = read_excerpts(path, np.array([[0.25, 0.5]]))
    np.testing.assert_array_equal(excerpt * 32768, samples[rate // 4 : rate // 2])


def write_mp3(path, *, is_constant, is_counted=True, rate=RATE):
    if not is_constant:
        soundfile.write(
            path, NOISE * np.linspace(0.2, 1, len(NOISE)), rate, bitrate_mode="VARIABLE"
        )
        return bytearray(path.read_bytes().replace(b"Xing", b"Xing" if is_counted else bytes(4)))
    with av.open(str(path), "w", options={"write_xing": str(int(is_counted))}) as file:
        stream = file.add_stream("mp3", rate=rate, layout="mono", bit_rate=64_000)
        stream.options = {"compression_level": "9"}
        frame = av.AudioFrame.from_ndarray(NOISE[None], "fltp", "mono")
        frame.sample_rate, frame.pts = rate, 0
        file.mux(stream.encode(frame) + stream.encode(None))
    return bytearray(path.read_bytes())


def place_of_last_second(path, data, rate=RATE):
    path.write_bytes(data)
    samples, size = read_waveform(path, rate), 1 << 18
    match = np.fft.rfft(samples, size) * np.fft.rfft(NOISE[5 * RATE :], size).conj()
    return np.fft.irfft(match).argmax()


@pytest.mark.parametrize("damage", ["zeros", "noise", "twice", "one frame"])
@pytest.mark.parametrize(("rate", "is_counted"), [(44_100, True), (44_100, False), (22_050, False)])
def test_damage_to_an_mp3_moves_nothing_after_it(tmp_path, damage, rate, is_counted):
    data = write_mp3(path := tmp_path / "a.mp3", is_constant=True, is_counted=is_counted, rate=rate)
    intact = place_of_last_second(path, data, rate)
    if damage == "one frame":  # its header stays whole
        start = data.index(data[data.index(b"\xff", 30) :][:2], 9000) + 4
        data[start : start + 30] = b"\xff" * 30
    else:
        data[9000:14_000] = (
            bytes(5000) if damage == "zeros" else np.random.default_rng(0).bytes(5000)
        )
    if damage == "twice":
        data[20_000:21_000] = bytes(1000)
    assert place_of_last_second(path, data, rate) == intact
    assert any("silence takes their place" in note for note in facts(path).notes)
    assert not any("may" in note for note in facts(path).notes)


@pytest.mark.parametrize("filling", [bytes(5000), b""])
def test_an_mp3_that_counts_its_frames_tells_how_many_are_lost(tmp_path, filling):
    data = write_mp3(path := tmp_path / "a.mp3", is_constant=False)
    data[9000:14_000] = filling
    assert place_of_last_second(path, data) == 5 * RATE
    assert len(facts(path).notes) == 1


def test_damage_near_the_start_of_an_mp3_moves_nothing_or_is_named(tmp_path):
    data = write_mp3(path := tmp_path / "a.mp3", is_constant=True)
    intact = place_of_last_second(path, data)
    data[500:6000] = bytes(5500)
    assert place_of_last_second(path, data) == intact
    path.write_bytes(bytes(6000) + data[6000:])
    assert "its times may be early" in facts(path).notes[0]


def test_frames_that_an_mp3_lacks_at_its_end_are_not_put_into_its_damage(tmp_path):
    data = write_mp3(path := tmp_path / "a.mp3", is_constant=True, rate=48_000)
    frame = data[data.index(b"\xff", 30) :][:2]
    data[9000:14_000] = bytes(5000)
    path.write_bytes(data[: data.index(frame, len(data) // 2)])
    assert facts(path).seconds == pytest.approx(6 * RATE / 48_000 / 2, abs=0.1)


def test_an_mp3_that_cannot_tell_how_much_is_lost_says_so(tmp_path):
    data = write_mp3(path := tmp_path / "a.mp3", is_constant=False, is_counted=False)
    intact = place_of_last_second(path, data)
    data[9000:14_000] = bytes(5000)
    assert place_of_last_second(path, data) == pytest.approx(intact, abs=0.1 * RATE)
    assert "can only be estimated, so times after" in facts(path).notes[1]


def test_tags_between_joined_mp3s_are_no_damage(tmp_path):
    data = write_mp3(path := tmp_path / "a.mp3", is_constant=True)
    path.write_bytes(2 * (data + b"TAG".ljust(128, b" ")))
    assert facts(path).seconds == pytest.approx(12, abs=0.15)
    assert not any("missing" in note for note in facts(path).notes)


@pytest.mark.parametrize("is_from_an_editor", [False, True])
def test_timed_labels_lie_on_their_sounds_whichever_clock_they_are_on(tmp_path, is_from_an_editor):
    slowed = write_wav(tmp_path / "a.wav", as_integers(NOISE), RATE, guano="TE: 10")
    gated = write_wav(tmp_path / "b.wav", STORED, RATE, TRIGGERED)
    plain = write_wav(tmp_path / "c.wav", as_integers(NOISE), RATE)
    skipped = (7 * BUFFER - 256) / RATE
    true = {slowed: (0.02, 0.04), gated: (0.6 + skipped, 0.9 + skipped), plain: (1, 2)}
    given = {slowed: (0.2, 0.4), gated: (0.6, 0.9), plain: (1, 2)} if is_from_an_editor else true
    found = with_true_times({file: [Label("bat", *times)] for file, times in given.items()})
    for file, (label,) in found.items():
        assert (label.onset, label.offset) == pytest.approx(true[file])


def test_a_corpus_s_verdict_on_such_a_file_counts_only_with_its_id(tmp_path, caplog):
    write_wav(tmp_path / "a.wav", STORED, RATE, TRIGGERED)
    audio = pd.DataFrame({"path": ["a.wav"], "digest": ["abc"]})
    old = Label("bat", 1, 1, True, "answer", 1, "a.wav", line="line 2")
    new = old._replace(recording="rabc", line="line 3")
    assert bound_to_corpus([old, new], {}, tmp_path, audio, skip=False) == [new]
    assert "give it the recording_id rabc" in caplog.text
