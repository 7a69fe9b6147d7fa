"""The user's folder of exemplars: ``<class>.wav``, or ``<class>/<any name>.wav``."""

from pathlib import Path, PurePosixPath

from weaksound.audio.discover import find_audio
from weaksound.labels.sheet import tidy


def find_exemplars(folder: Path) -> dict[str, str]:
    """Return the class of each exemplar, by its path below `folder`."""
    paths = map(PurePosixPath, find_audio(folder.expanduser()))
    # Spelt as a table's cell is read, so that verdicts name the same class.
    return {str(path): tidy(path.parent.name or path.stem) for path in paths}
