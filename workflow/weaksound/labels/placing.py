"""Telling whether a listener's answer is about a file of the archive, or one of the source."""

import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from weaksound.core.errors import InputError, some_of
from weaksound.labels.facts import Fact
from weaksound.labels.label import Label
from weaksound.labels.matching import FileFinder
from weaksound.labels.sheet import tidy


class Folder:
    """A folder of recordings, and their paths below it."""

    def __init__(self, root: Path, paths: list[str]) -> None:
        self.root, self.paths = root, paths
        self._prefix, self._known = os.path.join(os.path.realpath(root), ""), set(paths)

    def file(self, path: str) -> str:
        """Return what is the same for one file, whichever folder it is found through."""
        return self._prefix + path

    def path_of(self, file: str) -> str | None:
        """Undo `file`, if that is one of this folder's."""
        path = file.removeprefix(self._prefix)
        return path if path in self._known else None


class Place(NamedTuple):
    """A file's path below each folder, or None. The two folders may overlap."""

    in_source: str | None
    in_archive: str | None


NOWHERE = Place(None, None)


def archive_names(archive: Folder, source: Folder) -> dict[str, str]:
    """Return the name under which pages ask about each of the archive's files, where it differs.

    Recorders write the same names everywhere. So if the source has another file at the same path,
    the archive's gets its folder's name in front.
    """
    prefix = os.path.basename(os.path.abspath(archive.root))
    namesakes = {tidy(path): source.file(path) for path in source.paths}
    # Sorted, since the order of these is part of a page's signature.
    shared = sorted(path for path in archive.paths if tidy(path) in namesakes)
    return {
        path: f"{prefix}/{path}" for path in shared if archive.file(path) != namesakes[tidy(path)]
    }


def places_of(answers: list[Label], archive: Folder, source: Folder) -> list[Place]:
    """Return where each answer's name leads. Several files are a fault, unless it has an id."""
    folders = source, archive
    renamed = archive_names(archive, source)
    # By the names on the pages, as they are once a table has been read.
    exact: dict[str, set[str]] = defaultdict(set)
    for path in archive.paths:
        exact[tidy(renamed.get(path, path))].add(archive.file(path))
    for path in source.paths:
        exact[tidy(path)].add(source.file(path))
    loose = [Fact.naming(label) for label in answers if label.file not in exact]
    found = [
        FileFinder(folder.paths, folder.root).find_all(loose) if loose else [] for folder in folders
    ]
    loose_matches = zip(*found, strict=True)

    places, faults = [], []
    for label in answers:
        if (name := label.file) in exact:
            files = sorted(exact[name])
        else:
            matches = zip(folders, next(loose_matches), strict=True)
            files = sorted({folder.file(path) for folder, paths in matches for path in paths})
        if len(files) == 1:
            places.append(Place(source.path_of(files[0]), archive.path_of(files[0])))
            continue
        places.append(NOWHERE)
        if files and not label.recording:
            faults.append(f"{label.line}: '{name}' could be {' or '.join(files[:2])}")
    if faults:
        raise InputError(f"Correct or remove these rows.{some_of(faults)}")
    return places


def paths_in_archive(answers: list[Label], archive: Folder, source: Folder) -> list[str | None]:
    """Return the path of each answer's file, for those that can only be about the archive."""
    plain = {tidy(name): tidy(path) for path, name in archive_names(archive, source).items()}
    answers = [label._replace(file=plain.get(label.file, label.file)) for label in answers]
    return [place.in_archive for place in places_of(answers, archive, Folder(source.root, []))]
