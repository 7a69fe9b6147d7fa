"""One decoder per container: libsndfile for plain samples and Ogg, and FFmpeg for the rest.

libsndfile is the faster, but stops at the length in a header, which for a stream may be a guess.
"""

import mmap
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile

from weaksound.clips import Array
from weaksound.corpus.wav_layout import holds_uncounted_audio

_BLOCK_SAMPLES = 1 << 20
_CHUNKED = (b"RIFF", b"RIFX", b"RF64", b"FORM")
_PLAIN = (*_CHUNKED, b"riff", b"caff", b".snd", b"dns.", b"NIST")
# No playlists: those could make FFmpeg open other files, or addresses.
_FFMPEG_FORMATS = "aac,ac3,amr,ape,asf,flac,matroska,mov,mp3,ogg,wav,wv"
_CUT_IN_LOG = re.compile(r"(?:data|SSND) : (\d+) \(should be (\d+)\)")
# The plain containers whose chunks `holds_uncounted_audio` does not know.
_UNWALKED, _HEADER_BYTES = ("W64", "CAF", "AU", "NIST"), 1 << 15
_SAMPLE_BYTES = {"PCM_S8": 1, "PCM_U8": 1, "PCM_16": 2, "PCM_24": 3, "PCM_32": 4, "FLOAT": 4}
_FIRST_OGG_PAGE = b"OggS\0\2"
_UNKNOWN_SIZE, _UNKNOWN_FRAMES = 0x7FFF0000, 2**63 - 1


class BadRecordingError(Exception):
    """A file cannot serve as a recording. The message is the cause."""


@dataclass
class Decoded:
    """An open recording."""

    sample_rate: int
    blocks: Iterator[Array]
    """Float32 samples, as (time, channels)."""
    stated_seconds: float | None = None
    """The length that its header gives, where that is more than a guess."""
    least_seconds: float = 0
    """What counts against a limit before any of it is decoded."""
    notes: list[str] = field(default_factory=list)
    """What is odd about it; whole once `blocks` is used up."""
    stretch: Callable[[int, int], Array] | None = None
    """If the file can seek: returns the block from one sample to another, in place of `blocks`."""


def decode(path: Path) -> AbstractContextManager[Decoded]:
    """Open a recording by its contents, whatever its suffix."""
    try:
        with path.open("rb") as file:
            magic = file.read(4)
            is_unfinished = magic in _CHUNKED and holds_uncounted_audio(file)
            is_plain = magic in _PLAIN or (magic == b"OggS" and not _has_several_streams(file))
    except OSError as error:
        raise BadRecordingError(f"unreadable ({error.strerror})") from None
    if is_unfinished and magic == b"FORM":
        raise BadRecordingError("unreadable (its header counts only part of it; export it again)")
    if is_plain and not is_unfinished:
        return _with_libsndfile(path)
    return _with_ffmpeg(path, is_unfinished=is_unfinished)


def _has_several_streams(ogg: BinaryIO) -> bool:
    with mmap.mmap(ogg.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(_FIRST_OGG_PAGE, 1) > 0


@contextmanager
def _with_libsndfile(path: Path) -> Iterator[Decoded]:
    def blocks() -> Iterator[Array]:
        frames = max(1, _BLOCK_SAMPLES // sound.channels)
        while len(block := sound.read(frames, dtype="float32", always_2d=True)):
            yield block

    def stretch(start: int, end: int) -> Array:
        sound.seek(min(start, sound.frames))
        return np.asarray(sound.read(end - start, dtype="float32", always_2d=True))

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
            can_seek = sound.seekable() and sound.frames < _UNKNOWN_FRAMES
            yield Decoded(
                sound.samplerate, blocks(), stated, seconds, notes, stretch if can_seek else None
            )
    except soundfile.LibsndfileError as error:
        raise BadRecordingError(f"unreadable ({error.error_string.rstrip('.')})") from None


@contextmanager
def _with_ffmpeg(path: Path, *, is_unfinished: bool) -> Iterator[Decoded]:
    import av  # late, since it takes longer to import than a WAV file takes to score

    notes = ["its header counts only part of it; all of it is read"] * is_unfinished

    def frames() -> Iterator[av.AudioFrame | None]:
        damaged = 0
        for packet in container.demux(stream):
            try:
                decoded = packet.decode()
            except av.InvalidDataError:
                damaged += 1
                continue
            for frame in decoded:
                frame.pts = None  # joined streams start their clocks again
                yield frame
        if damaged:
            notes.append(f"{damaged} damaged packets of it are left out")
        yield None

    def blocks() -> Iterator[Array]:
        size = _BLOCK_SAMPLES // stream.channels
        gather = av.AudioResampler("flt", frame_size=size)
        first = None
        for frame in frames():
            if frame is not None:
                shape = frame.sample_rate, frame.layout.nb_channels
                if shape != (first := first or (rate, shape[1])):
                    raise BadRecordingError("unreadable (its rate or channels change; convert it)")
            for block in gather.resample(frame):
                yield block.to_ndarray().reshape(block.samples, -1)

    options = {"format_whitelist": _FFMPEG_FORMATS}
    if is_unfinished:
        # If it could seek, FFmpeg would search the uncounted audio for chunks, 8 bytes at a time.
        options |= {"ignore_length": "1", "seekable": "0"}
    try:
        with av.open(f"file:{path}", options=options, metadata_errors="ignore") as container:
            streams = container.streams.audio
            if not streams or streams[0].codec_context is None or not streams[0].channels:
                raise BadRecordingError("unreadable (it holds no audio that can be decoded)")
            stream, kind = streams[0], container.format.name.partition(",")[0]
            rate, stream.codec_context.thread_count = stream.rate, 1
            if len(streams) > 1:
                notes.append(f"only the first of its {len(streams)} audio tracks is read")
            # An MP3 that states its encoder's delay also states its length.
            is_stated = kind in ("flac", "mov", "wav") or (kind == "mp3" and stream.start_time)
            stated = float((stream.duration or 0) * (stream.time_base or 0)) if is_stated else 0
            yield Decoded(rate, blocks(), stated or None, stated, notes)
    except av.FFmpegError as error:
        raise BadRecordingError(f"unreadable ({error.strerror})") from None
