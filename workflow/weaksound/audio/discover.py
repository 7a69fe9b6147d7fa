"""Finding the audio files of a folder. The Snakefile imports this, so it stays light."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePosixPath

# Formats that cannot be decoded are listed too, so that they are reported and not lost.
_AUDIO_SUFFIXES = frozenset(
    f".{suffix}"
    for kind in (
        "wav wave bwf rf64 w64 aif aiff aifc caf au snd sph",
        "flac ogg oga opus spx mp3 mp2 aac ac3 amr wma wv ape",
        "m4a m4b mp4 mov 3gp 3ga webm weba mka mkv",
        "wac w4v sud pcm gsm dss ds2",
    )
    for suffix in kind.split()
)
# The end of 5100.230714123005 is no suffix.
_SUFFIX = re.compile(r"\.\d?[A-Za-z]\w*")
_AUDIO_MAGIC = re.compile(
    rb"(RIFF|RIFX|RF64)....WAVE|FORM....AIF|fLaC|OggS|caff|WAac|....ftypM4A"
    rb"|ID3[\x02-\x04]|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    re.DOTALL,
)
# An archive is often a whole disk, on which some of these cannot even be opened.
_SYSTEM_FOLDERS = ("__MACOSX", "$RECYCLE.BIN", "System Volume Information", "lost+found")


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _SYSTEM_FOLDERS


def is_audio(path: PurePosixPath) -> bool:
    """Whether a relative path names a recording, and not a hidden file or a text."""
    return path.suffix.lower() in _AUDIO_SUFFIXES and not any(map(_is_clutter, path.parts))


def find_audio(root: Path) -> list[str]:
    """Return the sorted relative paths of the recordings below `root`."""
    return find_files(root, is_audio)


def find_all_audio(root: Path) -> list[str]:
    """Also return those that have no suffix, as a recorder leaves the file that it was writing."""
    return find_files(root, lambda path: is_audio(path) or _is_bare_audio(root, path))


def _is_bare_audio(root: Path, path: PurePosixPath) -> bool:
    """Whether a file has no suffix, and starts as audio does. No other file is opened."""
    if not _SUFFIX.fullmatch(path.suffix) and os.path.isfile(root / path):
        with suppress(OSError), open(root / path, "rb", buffering=0) as file:
            return bool(_AUDIO_MAGIC.match(file.read(12)))
    return False


def find_files(root: Path, is_wanted: Callable[[PurePosixPath], bool]) -> list[str]:
    """Return sorted relative paths. Links are followed last, so a folder keeps its own name."""
    found: list[str] = []
    visited, tops = set(), [str(root)]
    for top in tops:
        for folder, subfolders, names in os.walk(top, onerror=_raise):
            if (real := os.path.realpath(folder)) in visited:
                subfolders.clear()
                continue
            visited.add(real)
            subfolders[:] = sorted(name for name in subfolders if not _is_clutter(name))
            tops += filter(os.path.islink, (os.path.join(folder, name) for name in subfolders))
            prefix = PurePosixPath(Path(folder).relative_to(root).as_posix())
            paths = (prefix / name for name in names if not _is_clutter(name))
            found += map(str, filter(is_wanted, paths))
    return sorted(found)


def _raise(error: OSError) -> None:
    raise error
