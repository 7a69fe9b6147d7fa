"""The chunks of a WAV or AIFF file, and whether they account for all the audio in it.

A recorder that loses power never writes the final size, and one past 4 GB cannot.
"""

import os
import re
from collections.abc import Iterator
from typing import BinaryIO, Literal, NamedTuple

_CHUNK_NAME = re.compile(rb"[A-Za-z_][ -~]{3}")
_APPENDED_TAGS = (b"ID3", b"TAG", b"APETAGEX")
_SLACK_BYTES = 256
_MOST_CHUNKS = 1000


class Chunk(NamedTuple):
    """A chunk's name, and where its content lies."""

    name: bytes
    start: int
    size: int


def chunks_of(file: BinaryIO, position: int = 12) -> Iterator[Chunk]:
    """Yield the chunks from `position` on, until the file ends."""
    order, long_size = _byte_order(file), None
    for _ in range(_MOST_CHUNKS):
        if len(head := _read(file, position, 8)) < 8:
            return
        name, size = head[:4], int.from_bytes(head[4:], order)
        if name == b"ds64":  # RF64 keeps its sizes here
            long_size = int.from_bytes(_read(file, position + 16, 8), order)
        elif name == b"data" and long_size is not None:
            size = long_size
        yield Chunk(name, position + 8, size)
        position += 8 + size
        if position >= file.seek(0, os.SEEK_END):
            return
        # A chunk of odd size should be padded, but is not always.
        position += size % 2 and not _CHUNK_NAME.match(_read(file, position, 4))


def holds_uncounted_audio(file: BinaryIO) -> bool:
    """Whether bytes follow the audio chunk that are neither another chunk nor a tag."""
    end = file.seek(0, os.SEEK_END)
    for name, start, size in chunks_of(file):
        if name in (b"data", b"SSND"):
            return not _is_metadata(file, start + size, end, _byte_order(file))
    return False


def _byte_order(file: BinaryIO) -> Literal["big", "little"]:
    return "big" if _read(file, 0, 4) in (b"FORM", b"RIFX") else "little"


def _is_metadata(file: BinaryIO, start: int, end: int, order: Literal["big", "little"]) -> bool:
    """Whether chunks or tags fill the rest. Samples can pass for one chunk, but not for a chain."""
    for _ in range(_MOST_CHUNKS):
        if end - start <= _SLACK_BYTES:
            return True
        # A chunk of odd size should be padded with a zero, but is not always.
        start += _read(file, start, 1) == b"\0"
        if (head := _read(file, start, 8)).startswith(_APPENDED_TAGS):
            return True
        start += 8 + int.from_bytes(head[4:], order)
        if not _CHUNK_NAME.match(head) or start > end + _SLACK_BYTES:
            break
    return False


def _read(file: BinaryIO, position: int, count: int) -> bytes:
    file.seek(position)
    return file.read(count)
