"""What a file holds, as a digest that is computed again only when the file may have changed."""

import hashlib
import json
import os
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from pydantic_core import to_jsonable_python

_NOTES = Path(".snakemake", "contents")
"""A small note for each file, so that jobs on many nodes can share them without a lock."""
_CLOCK_TICK_SECONDS = 0.01


def stamp_of(path: str | Path) -> str:
    """Return a file's size, times and inode, or "" if there is no such file.

    A stamp only says when to look again. No program can set the time of the last change of status,
    so the stamp changes even if a file is swapped for another of the same size and date.
    """
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def digest_of(value: object) -> str:
    """Return a short stand-in for a value that is too long to keep in a signature."""
    return hashlib.sha256(json.dumps(to_jsonable_python(value)).encode()).hexdigest()[:16]


def digest_file(path: str | Path) -> str:
    """Read a file, and return the digest of its bytes."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def content_of(path: str | Path) -> str:
    """Return the digest of a file, or of the files below a folder; "" if it cannot be read."""
    if os.path.isdir(path):
        below = sorted(file for file in Path(path).rglob("[!.]*") if file.is_file())
        lines = [f"{file.relative_to(path)} {content_of(file)}" for file in below]
        return hashlib.sha256(os.fsencode("\n".join(lines))).hexdigest()[:32]
    try:
        return _noted_digest(os.path.abspath(path), stamp_of(path))
    except OSError:
        return ""


@lru_cache(maxsize=100_000)
def _noted_digest(path: str, stamp: str) -> str:
    note = _NOTES / hashlib.sha256(os.fsencode(path)).hexdigest()[:32]
    with suppress(OSError, ValueError):
        digest, noted_stamp = note.read_text().split()
        if noted_stamp == stamp:
            return digest
    # A second change within the same tick of the clock would leave the stamp as it is.
    if abs(time.time() - os.stat(path).st_ctime) < _CLOCK_TICK_SECONDS:
        time.sleep(_CLOCK_TICK_SECONDS)
    digest = digest_file(path)
    # The notes only save time. One that is cut short has no whole stamp, and so matches no file.
    with suppress(OSError):
        _NOTES.mkdir(parents=True, exist_ok=True)
        note.write_text(f"{digest} {stamp}")
    return digest
