"""The user's folder of exemplars: ``<class>.wav``, or ``<class>/<any name>.wav``."""

import unicodedata
from pathlib import Path, PurePosixPath

from weaksound.corpus.discover import find_audio


def find_exemplars(folder: Path) -> dict[str, str]:
    """Return the class of each exemplar, by its path below `folder`."""
    paths = map(PurePosixPath, find_audio(folder.expanduser()))
    return {
        str(path): unicodedata.normalize("NFC", path.parent.name or path.stem) for path in paths
    }
