"""Mending the damage in an MP3, which has no timestamps, so that later sounds keep their times.

Its frames form a chain, since each header gives its frame's size. Where the chain breaks, silent
frames take the place of as many as were lost. A constant bit rate tells how many by the bytes, and
otherwise the first frame may count them all.
"""

import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

_SYNC = re.compile(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]")
_TAGS = (b"ID3", b"TAG", b"APETAGEX", b"LYRICS")
_COUNTS = re.compile(rb"(?:Xing|Info)\0\0\0[\x01\x03\x05\x07\x09\x0b\x0d\x0f](....)", re.DOTALL)
_RATES = (44_100, 48_000, 32_000)
_KILOBITS = {
    1152: (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0),
    576: (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0),
}
"""By the samples in a frame. A free bit rate gives no size."""
_CHAINED = 4
"""Frames in a row that noise does not form by chance."""
_FRAMES_AT_A_CUT = 2
"""Where bytes are cut out, no more than the frames on either side are broken."""
_MOST_PADDING = 4096
"""The bytes that some programs leave between the tag and the first frame."""
_MOST_FRAMES_FOR_A_BYTE = 1
"""Of the file, so that a false count cannot make a small file take long to read."""


class _Frame(NamedTuple):
    size: int
    mean_size: float
    """At its bit rate. Now and then a frame has a byte more, to make up for the fraction."""
    samples: int
    rate: int


class _Break(NamedTuple):
    start: int
    end: int
    frames_before: int


class Mended(NamedTuple):
    """A file to decode in place of the given one."""

    path: Path
    lost: tuple[tuple[float, float], ...] = ()
    """The start and end of each stretch of silence that was put in, in seconds."""
    is_exact: bool = True
    """Whether their lengths are known, and not only estimated."""
    lacks_start: bool = False
    """Whether much that is no audio comes first. Nothing tells if it once was."""


@contextmanager
def mended(path: Path) -> Iterator[Mended]:
    """Yield an MP3 itself if its frames are whole, and else a copy that lasts as the block does."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        chain = _Chain(data)
        if not chain.breaks:
            yield Mended(path, lacks_start=chain.lacks_start)
            return
        counts, is_exact = chain.lost_frames()
        with NamedTemporaryFile(suffix=".mp3") as copy:
            done, added, lost = 0, 0, []
            for (start, end, before), count in zip(chain.breaks, counts, strict=True):
                silence = _silent_frame(data[end : end + 4])
                copy.write(data[done:start])
                copy.writelines([silence] * count)
                seconds = chain.frame_seconds
                lost.append(((before + added) * seconds, (before + added + count) * seconds))
                done, added = end, added + count
            copy.write(data[done:])
            copy.flush()
            yield Mended(Path(copy.name), tuple(lost), is_exact, chain.lacks_start)


class _Chain:
    """The frames of a file, and the breaks between them."""

    def __init__(self, data: mmap.mmap) -> None:
        self.breaks: list[_Break] = []
        self.frame_seconds = 0.0
        self._data, self._frames, self._bytes, self._sizes = data, 0, 0, set[float]()
        opening = self._after_tag(0)
        is_frame = _frame_of(data[opening : opening + 3])
        self._first = start = opening if is_frame else self._next_chain(opening)
        self.lacks_start = (start or 0) - opening > _MOST_PADDING and self._stated_frames() < 0
        end = 0
        while start is not None:
            end, last = self._follow(start)
            is_damaged = self._is_damaged(end)
            start = self._next_chain(last + 1 if is_damaged else self._after_tag(end))
            if start is not None and is_damaged:
                # The damage may have begun anywhere in the last frame.
                self._frames, self._bytes = self._frames - 1, self._bytes - (end - last)
                self.breaks.append(_Break(last, start, self._frames))
        self._is_cut_off = end != len(data) and self._is_damaged(end)

    def lost_frames(self) -> tuple[list[int], bool]:
        """Return how many each break stands for, and whether that is certain."""
        sizes = [end - start for start, end, _ in self.breaks]
        missing = self._stated_frames() - self._frames
        is_counted = 0 <= missing <= _MOST_FRAMES_FOR_A_BYTE * len(self._data)
        is_counted &= not self._is_cut_off
        if len(self._sizes) == 1:
            (size,) = self._sizes
            counts = [round(lost / size) for lost in sizes]
            fits = all(abs(n * size - lost) < 2 for n, lost in zip(counts, sizes, strict=True))
            if fits and not (is_counted and sum(counts) < missing):
                return counts, True
            # More is missing: from the file's end if much was overwritten, and else from here.
            if fits and min(counts) > _FRAMES_AT_A_CUT:
                return counts, False
        if is_counted:
            return [round(missing * lost / sum(sizes)) for lost in sizes], len(sizes) == 1
        return [round(lost * self._frames / self._bytes) for lost in sizes], False

    def _stated_frames(self) -> int:
        """Return the count in the first frame, which it is not among; or -1."""
        found = _COUNTS.search(self._data, self._first or 0, (self._first or 0) + 48)
        return int.from_bytes(found[1]) + 1 if found else -1

    def _follow(self, position: int) -> tuple[int, int]:
        """Count the frames that follow on from one. Return their end, and the last one's start."""
        last = position
        while frame := _frame_of(self._data[position : position + 3]):
            if self._frames:  # the one that holds the count may have a bit rate of its own
                self._sizes.add(frame.mean_size)
            self._frames, self._bytes = self._frames + 1, self._bytes + frame.size
            self.frame_seconds = frame.samples / frame.rate
            last, position = position, position + frame.size
        return position, last

    def _is_damaged(self, position: int) -> bool:
        """Whether what follows a chain is no tag, such as lies between joined streams."""
        return not self._data[position : position + 8].startswith(_TAGS)

    def _after_tag(self, position: int) -> int:
        """Pass over an ID3 tag, which may hold a picture or even other audio."""
        if not (head := self._data[position : position + 10]).startswith(b"ID3"):
            return position
        return position + 10 + sum(byte << 7 * place for place, byte in enumerate(head[:5:-1]))

    def _next_chain(self, position: int) -> int | None:
        for found in _SYNC.finditer(self._data, position):
            end = found.start()
            for _ in range(_CHAINED):
                if not (frame := _frame_of(self._data[end : end + 3])):
                    break
                end += frame.size
            else:
                return found.start()
        return None


@lru_cache(maxsize=1024)
def _frame_of(header: bytes) -> _Frame | None:
    """Read the first three bytes of a header of Layer III."""
    if len(header) < 3 or not _SYNC.match(header):
        return None
    version, bit_rate, rate_index = header[1] >> 3 & 3, header[2] >> 4, header[2] >> 2 & 3
    samples = 1152 if version == 3 else 576
    if rate_index == 3 or not (kilobits := _KILOBITS[samples][bit_rate]):
        return None
    rate = _RATES[rate_index] // {3: 1, 2: 2, 0: 4}[version]
    mean_size = samples * kilobits * 125 / rate
    return _Frame(int(mean_size) + (header[2] >> 1 & 1), mean_size, samples, rate)


def _silent_frame(header: bytes) -> bytes:
    """Return one like that of `header`, with no checksum. A frame of zeros decodes to silence."""
    frame = _frame_of(header[:3])
    assert frame is not None
    return bytes([header[0], header[1] | 1, *header[2:]]).ljust(frame.size, b"\0")
