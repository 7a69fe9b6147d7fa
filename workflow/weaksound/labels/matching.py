"""Finding the recording that a table's row means.

Recorders write the same names at every site. So each folder that a row names must be one that its
recording lies in. Only the start of an absolute path may differ, since folders get moved.
"""

import os
import re
from collections import defaultdict
from itertools import takewhile
from pathlib import Path

from weaksound.labels.facts import Fact
from weaksound.labels.layouts import AUDIO_FOLDERS, LABEL_FOLDERS
from weaksound.labels.sheet import tidy

_TIMES_AFTER_YOUTUBE_ID = re.compile(r"(?<=[\w-]{11})(_[\d.]+)+$")
"""AudioSet's tables name a clip by the 11 characters of its YouTube id, and downloaders add its
times: ``dQ3xY7-abcd_30.000_40.000.wav``. So such a file is also known as ``dQ3xY7-abcd_*``."""


class FileFinder:
    """Knows each file by its path or an unambiguous end of it, with or without its suffix."""

    def __init__(self, files: list[str], root: Path) -> None:
        self._shown_root, self._root = root, Path(os.path.abspath(root))
        # Each maps a name in lower case to the files that it may mean.
        self._endings: dict[str, list[str]] = defaultdict(list)
        self._whole: dict[str, list[str]] = defaultdict(list)
        for path in files:
            folded = tidy(path).casefold()
            stem = folded.rpartition(".")[0]
            names = {folded, stem, _TIMES_AFTER_YOUTUBE_ID.sub("_*", stem)}
            for name in names:
                self._whole[name].append(path)
            for ending in {ending for name in names for ending in _endings(name)}:
                self._endings[ending].append(path)
        self._folders = {folder for name in self._whole for folder in name.split("/")[:-1]}
        # A name may also start with the folders that the root itself lies in.
        roots = (tidy(f"{form}/").casefold() for form in (self._root, self._root.resolve()))
        leads = {lead for folded_root in roots for lead in _endings(folded_root)}
        self._leads = [lead for lead in leads if lead.partition("/")[0] not in self._folders]

    def find_all(self, rows: list[Fact]) -> list[list[str]]:
        """Return the files that each row could mean."""
        moved = self._find_absolute([row for row in rows if is_absolute(row.names[0])])
        # Label files at several depths mirror the recordings' folders, from one of them down.
        folders = {row.folder.casefold() for row in rows if row.folder}
        is_mirror = len({folder.count("/") for folder in folders}) > 1
        leads = [lead for lead in self._leads if any(f.startswith(f"./{lead}") for f in folders)]
        top = max(leads, key=len, default="")
        sites = {row.site for row in rows}

        found = []
        for row in rows:
            if is_absolute(row.names[0]):
                found.append(moved.get(row.names[0], []))
                continue
            if is_mirror and row.folder:
                matches = (self._find_whole(name, top) for name in row.names)
            elif row.parent:  # a label file is first of all about the recording at its own path
                matches = (self._find_whole(name) or self._find_ending(name) for name in row.names)
            else:
                matches = (self._find_ending(name) for name in row.names)
            paths = next(filter(None, matches), [])
            found.append([path for path in paths if not self._is_at_other_site(row, path, sites)])
        return found

    def fault(self, row: Fact, paths: list[str], where: str = "") -> str:
        """Say why a row's `paths` are not one file, and `where` it was sought, if not the root."""
        if paths:
            return f"{row.source}: '{row.names[0]}' could be {' or '.join(paths[:2])}"
        bare = [_plain(name).rpartition("/")[2].casefold() for name in row.names]
        namesakes = [path for name in bare for path in self._endings.get(name, [])]
        hint = f"; {namesakes[0]} has that name, but lies in another folder" if namesakes else ""
        if row.parent and not namesakes:
            hint = "; with no rows that name files, it is about the one that it is named after"
        name = row.names[-1] if row.parent else row.names[0]
        return f"{row.source}: '{name}' is not {where or f'in {self._shown_root}'}{hint}"

    def _find_whole(self, written: str, top: str = "") -> list[str]:
        """Return the files whose whole path follows `top` in a name."""
        name = _plain(written)
        if not name.casefold().startswith(top):
            return []
        return _closest(self._whole.get(name.casefold().removeprefix(top), []), name)

    def _find_ending(self, written: str) -> list[str]:
        """Return the files whose path, from the top of the disk, ends in a name."""
        name = _plain(written)
        leads = self._leads if "/" in name else []
        longer = [path for lead in leads for path in self._find_whole(name, lead)]
        return _closest(sorted({*self._endings.get(name.casefold(), []), *longer}), name)

    def _is_at_other_site(self, row: Fact, path: str, sites: set[str]) -> bool:
        """Whether a bare name's site, or the folder of its label file, rules a file out."""
        place = row.site or row.parent
        if not place or "/" in _plain(row.names[0]):
            return False
        folders = set(tidy(f"{self._root.name}/{path}").casefold().split("/")[:-1])
        return place not in folders and (place in self._folders or not sites.isdisjoint(folders))

    def _find_absolute(self, rows: list[Fact]) -> dict[str, list[str]]:
        """Return the files of the paths that start with the one folder that stands for the root."""
        parts = {name: self._split(name) for name in {row.names[0] for row in rows}}
        examples = {start: paths[0] for start, paths in parts.values() if paths}
        shared = {start: self._shared_folders(start) for start in examples}
        most = max(shared.values(), default=0)
        best = {start for start in examples if shared[start] == most}
        is_clear = len(best) == 1 and (most or all(_plain(n).startswith(min(best)) for n in parts))
        best = {start for start in best if not self._is_elsewhere(start, examples[start])}
        # A table that is named after its recording needs no other to agree with it.
        trusted = {row.names[0] for row in rows if is_clear or row.folder}
        return {name: parts[name][1] for name in trusted if parts[name][0] in best}

    def _split(self, written: str) -> tuple[str, list[str]]:
        """Return the folders that a name has before a file's whole path, and that file."""
        components = _plain(written).split("/")
        for count in range(1, len(components)):
            if paths := self._find_whole("/".join(components[count:])):
                return "/".join(components[:count]) + "/", paths
        return "", []

    def _shared_folders(self, start: str) -> int:
        """Return in how many folders a path ends as the root does."""
        theirs, ours = (Path(path.casefold()).parts[::-1] for path in (start, str(self._root)))
        return sum(takewhile(bool, map(str.__eq__, theirs, ours)))

    def _is_elsewhere(self, start: str, path: str) -> bool:
        """Whether a path's start is a folder in the root or beside it, and so not the root."""
        if os.path.isdir(start):
            return os.path.realpath(start + path) != os.path.realpath(self._root / path)
        theirs, ours, shared = Path(start).parts, self._root.parts, self._shared_folders(start)
        passes_through_root = ours[-1] in theirs
        their_parent, our_parent = theirs[-2:-1], ours[-2:-1]  # empty at the top of a disk
        is_beside_root = their_parent == our_parent
        if not shared and (passes_through_root or is_beside_root):
            return True
        differs = shared < min(len(theirs), len(ours))
        return differs and Path(*ours[: -shared - 1], *theirs[-shared - 1 :]).is_dir()


def _closest(paths: list[str], name: str) -> list[str]:
    """Of several files, prefer one whose path is just `name`, and then those in its letter case."""
    if len(paths) < 2:
        return paths
    paths = [path for path in paths if tidy(path).casefold() == name.casefold()] or paths
    same_case = re.compile(rf"(^|/){re.escape(name)}(\.\w+)?$")
    return [path for path in paths if same_case.search(tidy(path))] or paths


def is_absolute(name: str) -> bool:
    """Whether a path starts at the top of a disk, here or on Windows."""
    return bool(re.match(r"([A-Za-z]:)?[\\/]", name))


def _endings(path: str) -> set[str]:
    """Return a path's ends, with and without the folders that only say what they hold."""
    *folders, name = path.split("/")
    places = [
        folder for folder in folders if folder not in AUDIO_FOLDERS and folder not in LABEL_FOLDERS
    ]
    ends = (chain[start:] for chain in (folders, places) for start in range(len(chain) + 1))
    return {"/".join([*end, name]) for end in ends} - {""}


def _plain(name: str) -> str:
    return re.sub(r"^(\.\.?/)+", "", re.sub(r"[\\/]+", "/", tidy(name)))
