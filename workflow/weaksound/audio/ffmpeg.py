"""Decoding with FFmpeg, on the recording's own clock."""

import mmap
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from weaksound.audio.clock import Stamped, note_on_gaps, with_gaps
from weaksound.audio.decoded import BadRecordingError, Decoded, StoredClock
from weaksound.audio.mp3_layout import Mended, mended
from weaksound.core.clips import Array

# No playlists: those could make FFmpeg open other files, or addresses.
_FORMATS = "aac,ac3,amr,ape,asf,caf,flac,matroska,mov,mp3,ogg,wav,wv"
_WITHOUT_TIMESTAMPS = ("aac", "ac3", "amr", "mp3", "wav")
"""FFmpeg makes theirs up by counting packets, among them the tags between joined streams."""
_LATE_START_SECONDS = 0.5
"""More than any encoder's delay."""
_RUN_UP_SECONDS = 0.5
"""A lossy decoder needs some of what comes before a stretch."""
_BURST = 2
_LONGEST_OGG_PAGE = 65_307
_FLAC_HEADER = re.compile(rb"fLaC[\0\x80]\0\0\x22")


@contextmanager
def with_ffmpeg(path: Path, block_samples: int, *, is_unfinished: bool) -> Iterator[Decoded]:
    """Open a recording's first audio track. An unfinished WAV is read to the end of its file."""
    notes = ["its header counts only part of it; all of it is read"] * is_unfinished
    try:
        with ExitStack() as stack:
            container = stack.enter_context(_open(path, is_unfinished=is_unfinished))
            streams, kind = container.streams.audio, _kind_of(container)
            if not streams or streams[0].codec_context is None or not streams[0].channels:
                raise BadRecordingError("unreadable (it holds no audio that can be decoded)")
            mp3 = stack.enter_context(mended(path)) if kind == "mp3" else Mended(path)
            if mp3.lost:
                container = stack.enter_context(_open(mp3.path))
                notes += _notes_on(mp3)
            if mp3.lacks_start:
                notes.append("it starts with something that is no audio, so its times may be early")
            stream = container.streams.audio[0]
            if len(streams) > 1:
                notes.append(f"only the first of its {len(streams)} audio tracks is read")
            # An MP3 that states its encoder's delay also states its length.
            is_stated = kind in ("flac", "mov", "wav") or (kind == "mp3" and stream.start_time)
            stated = float((stream.duration or 0) * (stream.time_base or 0)) if is_stated else 0
            is_regular = cache(partial(_counts_samples, path, container))
            stretch = partial(_stretch, path, is_regular)
            sound = Decoded(path, stream.rate, iter(()), stated or None, stated, notes, stretch)
            if mp3.lost:
                sound.stored_clock, sound.is_gated = StoredClock(skips=mp3.lost), False
            frames = with_gaps(_stamped_frames(container, notes), stream.rate, notes)
            size = block_samples // stream.channels
            sound.blocks = _blocks(_noting_gaps(frames, sound), stream.rate, size)
            yield sound
    except av.FFmpegError as error:
        raise BadRecordingError(f"unreadable ({error.strerror})") from None


def _notes_on(mp3: Mended) -> list[str]:
    first = mp3.lost[0][0]
    guessed = f"how much is missing can only be estimated, so times after {first:.1f} s may be off"
    gaps = note_on_gaps(sum(end - start for start, end in mp3.lost), first)
    return [gaps] if mp3.is_exact else [gaps, guessed]


def _noting_gaps(
    frames: Iterable[tuple[int, av.AudioFrame | None]], sound: Decoded
) -> Iterator[tuple[int, av.AudioFrame | None]]:
    """Pass the frames on. The zeros of a recording that has a gap are not taken for a gate's."""
    for gap, frame in frames:
        if gap and sound.is_gated is None:
            sound.is_gated = False
        yield gap, frame


def _open(path: Path, *, is_unfinished: bool = False) -> InputContainer:
    options = {"format_whitelist": _FORMATS}
    if is_unfinished:
        # If it could seek, FFmpeg would search the uncounted audio for chunks, 8 bytes at a time.
        options |= {"ignore_length": "1", "seekable": "0"}
    container = av.open(f"file:{path}", options=options, metadata_errors="ignore")
    if container.streams.audio and (codec := container.streams.audio[0].codec_context):
        codec.thread_count = 1
        if codec.name == "flac":  # or else a damaged frame may pass as a burst of noise
            codec.options = {"err_detect": "crccheck+explode"}
        if (_kind_of(container), codec.name) == ("caf", "alac"):
            # Its last packet has no padding, which FFmpeg would take off regardless.
            codec.options = {"flags2": "+skip_manual"}
    return container


def _kind_of(container: InputContainer) -> str:
    return container.format.name.partition(",")[0]


def _packets(container: InputContainer) -> Iterator["av.Packet[av.AudioStream]"]:
    """Yield the track's packets. In an Ogg, FFmpeg gives up on damage after a page's length."""
    stream = container.streams.audio[0]
    retries = (container.size or 0) // _LONGEST_OGG_PAGE if _kind_of(container) == "ogg" else 0
    for _ in range(retries):
        with suppress(av.InvalidDataError):
            yield from container.demux(stream)
            return
    yield from container.demux(stream)


def _stamped_frames(
    container: InputContainer, notes: list[str]
) -> Iterator[Stamped[av.AudioFrame | None]]:
    """Yield the frames that can be decoded. An empty one marks the start, if that is damaged."""
    stream, kind = container.streams.audio[0], _kind_of(container)
    samples_per_tick = float(stream.rate * (stream.time_base or 0))
    damaged, follows_damage, has_begun = 0, False, False
    counted = 0  # the samples so far, with those of the frames that could not be decoded
    for packet in _packets(container):
        try:
            frames = packet.decode()
        except av.FFmpegError:
            damaged, follows_damage = damaged + 1, True
            if bytes(packet).startswith(b"\xff"):  # a frame, and no tag between joined streams
                counted += round((packet.duration or 0) * samples_per_tick)
            continue
        for frame in frames:
            start = None
            if frame.pts is not None and kind not in _WITHOUT_TIMESTAMPS:
                start = round(frame.pts * samples_per_tick)
            elif kind == "mp3" and has_begun:
                start = counted
            if start and follows_damage and kind != "mp3" and _is_a_burst(frame):
                continue
            if start and not has_begun and follows_damage:
                # FFmpeg takes a FLAC to start at its first intact frame.
                origin = 0 if kind == "flac" else (stream.start_time or 0) * samples_per_tick
                yield Stamped(None, round(origin), 0, True)
            elif start and not has_begun and start > _LATE_START_SECONDS * stream.rate:
                notes.append(f"its clock starts at {start / stream.rate:.1f} s, which counts as 0")
            yield Stamped(frame, start, frame.samples, follows_damage or kind == "flac")
            counted = counted * has_begun + frame.samples
            follows_damage, has_begun = False, True
    if damaged:
        is_unknown = kind in _WITHOUT_TIMESTAMPS and kind != "mp3"
        effect = ", so what follows them may come early" * is_unknown
        notes.append(f"{damaged} damaged packets of it are left out{effect}")


def _is_a_burst(frame: av.AudioFrame) -> bool:
    """Whether it is far above full scale, as what a lossy decoder makes of damage can be."""
    return frame.format.name == "fltp" and not np.abs(frame.to_ndarray()).max() < _BURST


def _blocks(
    frames: Iterable[tuple[int, av.AudioFrame | None]], rate: int, size: int
) -> Iterator[Array]:
    """Yield the frames in blocks of at most `size`, each after its samples of silence."""
    gather, channels = av.AudioResampler("flt", frame_size=size), 0
    for gap, frame in frames:
        if frame is None:
            continue
        channels = channels or frame.layout.nb_channels
        if (frame.sample_rate, frame.layout.nb_channels) != (rate, channels):
            raise BadRecordingError("unreadable (its rate or channels change; convert it)")
        if gap:
            yield from map(_samples_of, gather.resample(None))
            gather = av.AudioResampler("flt", frame_size=size)
            for start in range(0, gap, size):
                yield np.zeros((min(size, gap - start), channels), np.float32)
        frame.pts = None  # joined streams start their clocks again
        yield from map(_samples_of, gather.resample(frame))
    yield from map(_samples_of, gather.resample(None))


def _samples_of(frame: av.AudioFrame) -> Array:
    return frame.to_ndarray().reshape(frame.samples, -1)


def _counts_samples(path: Path, container: InputContainer) -> bool:
    """Whether each timestamp is the number of samples before it, so that seeking is exact."""
    stream, kind = container.streams.audio[0], _kind_of(container)
    if stream.rate * (stream.time_base or 0) != 1:
        return False
    if kind == "flac":  # unless several are joined
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return len(list(islice(_FLAC_HEADER.finditer(data), 2))) == 1
    if kind == "mov":  # if its packets are evenly spaced; older releases of PyAV do not tell
        starts = [entry.timestamp for entry in getattr(stream, "index_entries", ())]
        return len(np.unique(np.diff(starts))) == 1
    return False


def _stretch(path: Path, counts_samples: Callable[[], bool], start: int, end: int) -> Array | None:
    if not counts_samples():
        return None
    with _open(path) as container:
        try:
            return _sought(container, start, end)
        except av.FFmpegError:  # only a whole decode tells where damage leaves the clock
            return None


def _sought(container: InputContainer, start: int, end: int) -> Array | None:
    """Return the samples from `start` to `end`, or None if some of them are missing."""
    stream = container.streams.audio[0]
    frames: Iterator[av.AudioFrame] = container.decode(stream)
    if (first := next(frames, None)) is None or (origin := first.pts) is None:
        return None
    if (run_up := start - round(_RUN_UP_SECONDS * stream.rate)) > 0:
        container.seek(origin + run_up, stream=stream)
        frames = container.decode(stream)
        if (first := next(frames, None)) is None or first.pts is None:
            return None
    assert first.pts is not None
    begins = reached = first.pts - origin
    taken = []
    for frame in chain([first], frames):
        if frame.pts != origin + reached or begins > start:
            return None
        taken.append((0, frame))
        if (reached := reached + frame.samples) >= end:
            break
    samples = np.concatenate(list(_blocks(taken, stream.rate, reached - begins)))
    return samples[start - begins : end - begins]
