"""Finding the recording that a table's row means."""

import re
from collections import defaultdict
from pathlib import Path

from weaksound.corpus.tables.sheet import tidy


class FileFinder:
    """Knows each file by its path or an unambiguous end of it, with or without its suffix."""

    def __init__(self, files: list[str], root: Path) -> None:
        self._root = root
        self._endings: dict[str, list[str]] = defaultdict(list)
        self._folded: dict[str, list[str]] = defaultdict(list)
        self._whole: dict[str, list[str]] = defaultdict(list)
        for path in files:
            parts = tidy(path).split("/")
            for ending in ("/".join(parts[start:]) for start in range(len(parts))):
                stem = ending.rpartition(".")[0]
                for name in {ending, stem, re.sub(r"(?<=[\w-]{11})(_[\d.]+)+$", "_*", stem)}:
                    self._endings[name].append(path)
                    self._folded[name.casefold()].append(path)
            for name in (tidy(path), tidy(path).rpartition(".")[0]):
                self._whole[name.casefold()].append(path)

    def find_all(self, rows: list[tuple[str, ...]]) -> list[list[str]]:
        """Return the files that each row, given by its possible names, could mean."""
        found = [next(filter(None, map(self._find, names)), []) for names in rows]
        longer = {i: self._find_longer(rows[i][0]) for i, paths in enumerate(found) if not paths}
        # Leading folders are dropped where they end in the corpus's own, or are the same in all
        # rows. Otherwise they may tell apart files of one name, of which only one is here.
        prefixes = {prefix for prefix, paths in longer.values() if paths}
        is_uniform = len(prefixes) == 1 and len(longer) == len(rows)
        own = self._root.absolute().name.casefold()
        for index, (prefix, paths) in longer.items():
            if is_uniform or prefix.rpartition("/")[2] == own:
                found[index] = paths
        return found

    def _find(self, written: str) -> list[str]:
        name = _plain(written)
        matches = self._endings.get(name) or self._folded.get(name.casefold(), [])
        return [path for path in matches if tidy(path) == name] or matches

    def _find_longer(self, written: str) -> tuple[str, list[str]]:
        """Return the leading folders that a name has beyond a file's whole path, and that file."""
        parts = _plain(written).casefold().split("/")
        for start in range(1, len(parts)):
            if paths := self._whole.get("/".join(parts[start:])):
                return "/".join(parts[:start]), paths
        return "", []


def _plain(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./")
