"""One decoder per container: libsndfile for plain samples and Ogg, and FFmpeg for the rest.

libsndfile is the faster, but stops at the length in a header, which for a stream may be a guess.
"""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from weaksound.audio.decoded import BadRecordingError, Decoded, StoredClock
from weaksound.audio.headers import read_headers
from weaksound.audio.ogg_layout import is_one_intact_stream
from weaksound.audio.time_expansion import restore_rate, true_rate
from weaksound.audio.triggered import opens_as_triggered, restore_skips, says_triggered
from weaksound.audio.wav_layout import holds_uncounted_audio
from weaksound.core.clips import Array

__all__ = ["BadRecordingError", "Decoded", "Length", "decode", "true_length"]

_BLOCK_SAMPLES = 1 << 20
_STEP_OF_16_BITS = np.float32(2**-15)
_CHUNKED = (b"RIFF", b"RIFX", b"RF64", b"FORM")
_PLAIN = (*_CHUNKED, b"riff", b"caff", b".snd", b"dns.", b"NIST")
_OF_MANY_CODECS = (b"caff", b"OggS")
_CUT_IN_LOG = re.compile(r"(?:data|SSND) : (\d+) \(should be (\d+)\)")
# The plain containers whose chunks `holds_uncounted_audio` does not know.
_UNWALKED, _HEADER_BYTES = ("W64", "CAF", "AU", "NIST"), 1 << 15
_SAMPLE_BYTES = {"PCM_S8": 1, "PCM_U8": 1, "PCM_16": 2, "PCM_24": 3, "PCM_32": 4, "FLOAT": 4}
_UNKNOWN_SIZE, _UNKNOWN_FRAMES = 0x7FFF0000, 2**63 - 1


@contextmanager
def decode(path: Path) -> Iterator[Decoded]:
    """Open a recording by its contents, whatever its suffix, and put it on its true clock."""
    with _as_stored(path) as sound:
        headers = read_headers(path)
        restore_rate(sound, headers)
        if says_triggered(path, headers.get("comment", "")):
            sound.is_gated = True
        if sound.is_gated or sound.opens_as_triggered or _is_triggered_flac(path):
            restore_skips(sound)
        yield sound


class Length(NamedTuple):
    """How long a recording truly is."""

    seconds: float
    sample_rate: int
    stored_clock: StoredClock


def true_length(path: Path) -> Length | None:
    """Return it if a header tells. Only the samples of a triggered file are read."""
    if not os.path.isfile(path):
        return None
    with suppress(soundfile.LibsndfileError, TypeError, UnicodeError, BadRecordingError):
        with soundfile.SoundFile(os.fsencode(path)) as stored:
            samples, stored_rate = stored.frames, stored.samplerate
            may_skip = opens_as_triggered(stored)
        rate = true_rate(stored_rate, headers := read_headers(path))
        clock = StoredClock(expansion=rate / stored_rate)
        if may_skip or says_triggered(path, headers.get("comment", "")):
            with decode(path) as sound:
                samples, clock = sum(map(len, sound.blocks)), sound.stored_clock
        return Length(samples / rate, rate, clock)
    return None


def _as_stored(path: Path) -> AbstractContextManager[Decoded]:
    try:
        with path.open("rb") as file:
            magic = file.read(4)
            is_unfinished = magic in _CHUNKED and holds_uncounted_audio(file)
            is_plain = magic in _PLAIN or (magic == b"OggS" and is_one_intact_stream(file))
    except OSError as error:
        raise BadRecordingError(f"unreadable ({error.strerror})") from None
    if magic == b"WAac":
        raise BadRecordingError(
            "unreadable (WAC is Wildlife Acoustics' own format; convert it to WAV with their "
            "Kaleidoscope)"
        )
    if is_unfinished and magic == b"FORM":
        raise BadRecordingError("unreadable (its header counts only part of it; export it again)")
    if is_plain and magic in _OF_MANY_CODECS:
        is_plain = _libsndfile_opens(path)
    if is_plain and not is_unfinished:
        return _with_libsndfile(path)
    # Late, since it takes longer to import than a WAV file takes to score.
    from weaksound.audio.ffmpeg import with_ffmpeg

    return with_ffmpeg(path, _BLOCK_SAMPLES, is_unfinished=is_unfinished)


def _is_triggered_flac(path: Path) -> bool:
    """FFmpeg decodes these, but libsndfile is the quicker to show their first samples."""
    if path.suffix.lower() != ".flac":
        return False
    with suppress(soundfile.LibsndfileError), soundfile.SoundFile(os.fsencode(path)) as stored:
        return opens_as_triggered(stored)
    return False


def _libsndfile_opens(path: Path) -> bool:
    try:
        soundfile.SoundFile(path).close()
    except soundfile.LibsndfileError:
        return False
    return True


@contextmanager
def _with_libsndfile(path: Path) -> Iterator[Decoded]:
    def read(frames: int) -> Array:
        if sound.subtype == "PCM_16":  # NumPy scales these to the same values, thrice as fast
            return np.asarray(sound.read(frames, dtype="int16", always_2d=True) * _STEP_OF_16_BITS)
        return np.asarray(sound.read(frames, dtype="float32", always_2d=True))

    def blocks() -> Iterator[Array]:
        frames = max(1, _BLOCK_SAMPLES // sound.channels)
        while len(block := read(frames)):
            yield block

    def stretch(start: int, end: int) -> Array | None:
        if not sound.seekable() or sound.frames == _UNKNOWN_FRAMES:
            return None
        sound.seek(min(start, sound.frames))
        return read(end - start)

    try:
        with soundfile.SoundFile(path) as sound:
            stated = seconds = sound.frames / sound.samplerate * (sound.frames < _UNKNOWN_FRAMES)
            if (cut := _CUT_IN_LOG.search(sound.extra_info)) and int(cut[1]) < _UNKNOWN_SIZE:
                stated *= int(cut[1]) / max(int(cut[2]), 1)
            notes = ["cut off (its stream has no end)"] * (
                sound.frames == _UNKNOWN_FRAMES or "lacks an end-of-stream" in sound.extra_info
            )
            width = _SAMPLE_BYTES.get(sound.subtype) if sound.format in _UNWALKED else None
            if (
                width
                and path.stat().st_size > sound.frames * sound.channels * width + _HEADER_BYTES
            ):
                notes.append("its header counts only part of it; only that part is read")
            decoded = Decoded(path, sound.samplerate, blocks(), stated, seconds, notes, stretch)
            decoded.opens_as_triggered = opens_as_triggered(sound)
            yield decoded
    except soundfile.LibsndfileError as error:
        raise BadRecordingError(f"unreadable ({error.error_string.rstrip('.')})") from None
