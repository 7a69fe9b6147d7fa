"""What a recorder wrote about a recording, beside its samples.

The chunks are found by `wav_layout`, since the libraries for them refuse a file that is cut
short, and `guano` also one of floats.
"""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

import guano

from weaksound.audio.wav_layout import chunks_of

Headers = dict[str, str]
"""Texts by name: ``comment``, ``artist``, ``GUANO TE``, ``wamd timestamp``, ``bext time``, ..."""

_MOST_BYTES = 1 << 20
_INFO_NAMES = {b"ICMT": "comment", b"IART": "artist"}
_WAMD_TEXTS = {1: "wamd model", 2: "wamd serial", 5: "wamd timestamp"}
_WAMD_TIME_EXPANSION = 15
_BEXT_DATE, _BEXT_CLOCK = slice(320, 330), slice(330, 338)

guano.log.disabled = True  # it would print a line for each odd value of each file


def read_headers(path: str | os.PathLike[str]) -> Headers:
    """Read a WAV's or a FLAC's fields, and none of its samples. What cannot be read is left out.

    A FLAC's comments go by their names in lower case.
    """
    headers: Headers = {}
    if not os.path.isfile(path):  # opening a pipe would wait for ever
        return headers
    with suppress(OSError), open(path, "rb") as file:
        magic = file.read(12)
        if magic[8:] == b"WAVE":
            headers.update(_wav_fields(file))
        elif magic.startswith(b"fLaC"):
            headers.update(_flac_comments(file))
    return {name: text for name, text in headers.items() if text}


def _flac_comments(file: BinaryIO) -> Headers:
    import av  # late, since it takes longer to import than a WAV file takes to score

    file.seek(0)
    try:
        with av.open(file, "r", format="flac", metadata_errors="ignore") as container:
            return {name.lower(): text for name, text in container.metadata.items()}
    except av.FFmpegError:
        return {}


def _wav_fields(file: BinaryIO) -> Iterator[tuple[str, str]]:
    for name, start, size in chunks_of(file):
        if name not in (b"LIST", b"guan", b"wamd", b"bext"):
            continue
        file.seek(start)
        content = file.read(min(size, _MOST_BYTES))
        if name == b"guan":
            yield from _guano_fields(content)
        elif name == b"wamd":
            yield from _wamd_fields(content)
        elif name == b"bext":
            yield "bext time", f"{_text(content[_BEXT_DATE])} {_text(content[_BEXT_CLOCK])}".strip()
        elif content.startswith(b"INFO"):
            yield from _info_fields(file, start + 4, start + size)


def _guano_fields(content: bytes) -> Iterator[tuple[str, str]]:
    for line in content.splitlines():
        with suppress(ValueError, OverflowError):  # one bad line does not cost the others
            for name, value in guano.GuanoFile.from_string(line).items():
                yield f"GUANO {name}", str(value)


def _wamd_fields(content: bytes) -> Iterator[tuple[str, str]]:
    """Read Wildlife Acoustics' tags, each of which is a number, a size and a value."""
    end = 0
    while end + 6 <= len(content):
        tag, size = struct.unpack_from("<HI", content, end)
        start, end = end + 6, end + 6 + size
        if tag in _WAMD_TEXTS:
            yield _WAMD_TEXTS[tag], _text(content[start:end])
        elif tag == _WAMD_TIME_EXPANSION:
            yield "wamd time expansion", str(int.from_bytes(content[start:end][:2], "little"))


def _info_fields(file: BinaryIO, first: int, end: int) -> Iterator[tuple[str, str]]:
    for name, start, size in chunks_of(file, first):
        if start > end:
            break
        if name in _INFO_NAMES:
            file.seek(start)
            yield _INFO_NAMES[name], _text(file.read(min(size, _MOST_BYTES)))


def _text(content: bytes) -> str:
    return content.partition(b"\0")[0].decode(errors="replace").strip()
