"""Telling which files of an archive hold a recording that another file holds too."""

import json
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from weaksound.core.storage import write_text
from weaksound.core.tables import read_table
from weaksound.survey.findings import identities

_FORMAT_WORDS = re.compile(r"(?<![a-z])(wav|flac|mp3|ogg)s?(?![a-z])", re.IGNORECASE)
_FIDELITY = {"": 0, ".wav": 0, ".flac": 1}
"""Recorders write WAV, and converting it drops the header. All other formats come after these."""
_SAME_LENGTH_SECONDS, _USUAL_EXPANSION = 0.5, 10


class Listed(NamedTuple):
    """What decides whether a file is a copy."""

    path: str
    recording: str
    seconds: float
    """An id stands for the samples alone, whatever their rate."""
    since: int
    """The edition of the archive's listing at which it came."""
    start: datetime | None


class Copies(NamedTuple):
    """Those of a whole archive."""

    originals: dict[str, str]
    """The path of each one's original."""
    ids: dict[str, str]
    """The original's id, for one that has other samples on the same clock, as an MP3 does."""

    @classmethod
    def read(cls, path: Path) -> "Copies":
        """Undo `find_copies`."""
        return cls(*json.loads(path.read_bytes()))


def find_copies(manifest: Path, findings: list[Path], *, copies: Path) -> None:
    """Write the `Copies` among the scored files, as JSON."""
    listed, known = read_table(manifest), identities(findings)
    files = {
        path: Listed(path, *known[path], datetime.fromisoformat(time) if time else None)
        for path, time in zip(listed["path"], listed["time"], strict=True)
        if path in known
    }
    write_text(copies, json.dumps(copies_among(files)))


def copies_among(files: dict[str, Listed]) -> Copies:
    """Return those of some files, which are given by their paths."""
    originals = originals_of(files.values())
    ids = {
        copy.recording: original.recording
        for copy, original in ((files[path], files[originals[path]]) for path in originals)
        if copy.recording != original.recording and _is_as_long(copy, original)
    }
    return Copies(originals, ids)


def originals_of(files: Iterable[Listed]) -> dict[str, str]:
    """Return the path of each copy's original.

    A copy has its original's samples, and does not say that it was recorded at another time. Or
    it has that one's time and length, and their paths differ only by their formats.
    """
    ranked = sorted(files, key=_precedence)
    originals = _with_same_samples(ranked)
    first_at: dict[object, Listed] = {}
    for file in ranked:
        if file.start and file.path not in originals:
            place = _FORMAT_WORDS.sub("", os.path.splitext(file.path)[0])
            first = first_at.setdefault((place, file.start.replace(tzinfo=None)), file)
            if first is not file and (_is_as_long(file, first) or _is_slowed(file, first)):
                originals[file.path] = first.path
    # The original of one kind of copy may itself be of the other kind.
    return {copy: originals.get(original, original) for copy, original in originals.items()}


def _is_as_long(copy: Listed, original: Listed) -> bool:
    return abs(copy.seconds - original.seconds) < _SAME_LENGTH_SECONDS


def _is_slowed(copy: Listed, original: Listed) -> bool:
    """Whether it has lost the header by which its original is read ten times as fast."""
    return math.isclose(copy.seconds, _USUAL_EXPANSION * original.seconds, rel_tol=1e-6)


def _with_same_samples(ranked: list[Listed]) -> dict[str, str]:
    with_samples = defaultdict(list)
    for file in ranked:
        with_samples[file.recording, file.seconds].append(file)
    originals = {}
    for alike in (alike for alike in with_samples.values() if len(alike) > 1):
        kept: dict[object, str] = {}
        for file in alike:
            signs = _signs_of(file)
            if original := next((kept[sign] for sign in signs if sign in kept), None):
                originals[file.path] = original
            else:
                kept.setdefault(None, file.path)
                kept |= dict.fromkeys(signs, file.path)
    return originals


def _precedence(file: Listed) -> tuple[object, ...]:
    has_offset = bool(file.start and file.start.tzinfo)
    fidelity = _FIDELITY.get(os.path.splitext(file.path)[1].lower(), len(_FIDELITY))
    depth = file.path.count("/")  # a backup lies in a folder of its own
    return file.start is None, not has_offset, fidelity, file.since, depth, file.path


def _signs_of(file: Listed) -> list[object]:
    """Return what a copy may share with it. Converting a file drops its header's time."""
    if file.start is None:
        return [None]
    return [file.start, file.start.replace(tzinfo=None), PurePosixPath(file.path).stem]
