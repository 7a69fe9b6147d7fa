"""Finding the recording that a table's row means."""

import re
from collections import defaultdict
from pathlib import Path

from weaksound.corpus.tables.sheet import tidy

_TIMES_AFTER_YOUTUBE_ID = re.compile(r"(?<=[\w-]{11})(_[\d.]+)+$")
"""AudioSet's tables name a clip by the 11 characters of its YouTube id, and downloaders add its
times: ``dQ3xY7-abcd_30.000_40.000.wav``. So such a file is also known as ``dQ3xY7-abcd_*``."""


class FileFinder:
    """Knows each file by its path or an unambiguous end of it, with or without its suffix."""

    def __init__(self, files: list[str], root: Path) -> None:
        self._root = root
        # Each maps a name to the files that it may mean. The last two ignore letter case.
        self._endings: dict[str, list[str]] = defaultdict(list)
        self._folded: dict[str, list[str]] = defaultdict(list)
        self._whole: dict[str, list[str]] = defaultdict(list)
        for path in files:
            components = tidy(path).split("/")
            for ending in ("/".join(components[start:]) for start in range(len(components))):
                stem = ending.rpartition(".")[0]
                for name in {ending, stem, _TIMES_AFTER_YOUTUBE_ID.sub("_*", stem)}:
                    self._endings[name].append(path)
                    self._folded[name.casefold()].append(path)
            for name in (tidy(path), tidy(path).rpartition(".")[0]):
                self._whole[name.casefold()].append(path)

    def find_all(self, rows: list[tuple[str, ...]]) -> list[list[str]]:
        """Return the files that each row, given by its possible names, could mean."""
        found = [self._find_first(names) for names in rows]
        # A table may give more leading folders than the files have: audio/north/1.wav for
        # north/1.wav. Those may tell apart files of one name, of which only one is here. So they
        # are dropped only if they end in the corpus's own folder, or are the same in all rows.
        longer = {i: self._find_longer(rows[i][0]) for i, paths in enumerate(found) if not paths}
        prefixes = {prefix for prefix, paths in longer.values() if paths}
        is_uniform = len(prefixes) == 1 and len(longer) == len(rows)
        own = self._root.absolute().name.casefold()
        for index, (prefix, paths) in longer.items():
            if is_uniform or prefix.rpartition("/")[2] == own:
                found[index] = paths
        return found

    def _find_first(self, names: tuple[str, ...]) -> list[str]:
        """Return the files of the first of `names` that means any."""
        for name in names:
            if paths := self._find(name):
                return paths
        return []

    def _find(self, written: str) -> list[str]:
        name = _plain(written)
        matches = self._endings.get(name) or self._folded.get(name.casefold(), [])
        return [path for path in matches if tidy(path) == name] or matches

    def _find_longer(self, written: str) -> tuple[str, list[str]]:
        """Return the leading folders that a name has beyond a file's whole path, and that file."""
        components = _plain(written).casefold().split("/")
        for start in range(1, len(components)):
            if paths := self._whole.get("/".join(components[start:])):
                return "/".join(components[:start]), paths
        return "", []


def _plain(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./")
