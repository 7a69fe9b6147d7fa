"""Whether a WAV or AIFF header accounts for all the audio in its file.

A recorder that loses power never writes the final size, and one past 4 GB cannot.
"""

import os
import re
from typing import BinaryIO, Literal

_CHUNK_NAME = re.compile(rb"[A-Za-z_][ -~]{3}")
_APPENDED_TAGS = (b"ID3", b"TAG", b"APETAGEX")
_SLACK_BYTES = 256
_MOST_CHUNKS = 1000


def holds_uncounted_audio(file: BinaryIO) -> bool:
    """Whether bytes follow the audio chunk that are neither another chunk nor a tag."""
    magic, end = _read(file, 0, 4), file.seek(0, os.SEEK_END)
    order: Literal["big", "little"] = "big" if magic in (b"FORM", b"RIFX") else "little"
    position, long_size = 12, None
    for _ in range(_MOST_CHUNKS):
        if len(head := _read(file, position, 8)) < 8:
            break
        size = int.from_bytes(head[4:], order)
        if head[:4] == b"ds64":  # RF64 keeps its sizes here
            long_size = int.from_bytes(_read(file, position + 16, 8), order)
        elif head[:4] in (b"data", b"SSND"):
            after = position + 8 + (size if long_size is None else long_size)
            return not _is_metadata(file, after, end, order)
        position += 8 + size + size % 2
    return False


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
