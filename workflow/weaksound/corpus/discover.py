"""Finding the audio files of a folder. The Snakefile imports this, so it stays light."""

import hashlib
import os
from pathlib import Path, PurePosixPath

# Formats that libsndfile cannot read are listed too, so that they are reported and not lost.
_AUDIO_SUFFIXES = frozenset(
    {".wav", ".wave", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff", ".w64", ".caf"}
    | {".au", ".m4a", ".aac", ".wma"}
)


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def is_audio(path: PurePosixPath) -> bool:
    """Whether a relative path names a recording, and not a hidden file or a text."""
    return path.suffix.lower() in _AUDIO_SUFFIXES and not any(map(_is_clutter, path.parts))


def find_audio(root: Path) -> list[str]:
    """Return the sorted relative paths of the recordings below `root`, following links."""
    found: list[str] = []
    visited = set()
    for folder, subfolders, names in os.walk(root, onerror=_raise, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not _is_clutter(name))
        prefix = PurePosixPath(Path(folder).relative_to(root).as_posix())
        found += [str(prefix / name) for name in names if is_audio(prefix / name)]
    return sorted(found)


def _raise(error: OSError) -> None:
    raise error


def fingerprint(source: Path) -> str:
    """Return a digest that changes when a file, or a recording in a folder, does."""
    digest = hashlib.sha256()
    for name in find_audio(source) if source.is_dir() else [""]:
        path = source / name
        status = path.stat() if path.exists() else path.lstat()
        digest.update(os.fsencode(f"{name}:{status.st_size}:{status.st_mtime_ns}\n"))
    return digest.hexdigest()[:16]
