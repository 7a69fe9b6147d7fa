"""Telling which files of an archive hold a recording that another file holds too."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from pathlib import PurePosixPath
from typing import NamedTuple


class Listed(NamedTuple):
    """What decides whether a file is a copy."""

    path: str
    recording: str
    seconds: float
    """An id stands for the samples alone, whatever their rate."""
    since: int
    """The edition of the archive's listing at which it came."""
    start: datetime | None


def originals_of(files: Iterable[Listed]) -> dict[str, str]:
    """Return the path of each copy's original: the file with a time, and then the one met first.

    A copy has its original's samples, and does not say that it was recorded at another time.
    """
    with_samples = defaultdict(list)
    for file in files:
        with_samples[file.recording, file.seconds].append(file)
    originals = {}
    for alike in (alike for alike in with_samples.values() if len(alike) > 1):
        kept: dict[object, str] = {}
        for file in sorted(alike, key=_precedence):
            signs = _signs_of(file)
            if original := next((kept[sign] for sign in signs if sign in kept), None):
                originals[file.path] = original
            else:
                kept.setdefault(None, file.path)
                kept |= dict.fromkeys(signs, file.path)
    return originals


def _precedence(file: Listed) -> tuple[object, ...]:
    has_offset = bool(file.start and file.start.tzinfo)
    return file.start is None, not has_offset, file.since, file.path


def _signs_of(file: Listed) -> list[object]:
    """Return what a copy may share with it. Converting a file drops its header's time."""
    if file.start is None:
        return [None]
    return [file.start, file.start.replace(tzinfo=None), PurePosixPath(file.path).stem]
