"""Unpacking the recordings of a zip or tar archive, and nothing else."""

import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, NamedTuple

from weaksound.audio.discover import is_audio
from weaksound.core.errors import InputError

MAX_MEMBERS = 1_000_000


class _Member(NamedTuple):
    name: str
    size: int
    is_link: bool
    open: Callable[[], IO[bytes] | None]


def unpack(archive: Path, folder: Path, *, source: str, max_gb: float) -> int:
    """Write the archive's audio files below `folder`, and return the bytes of all its files.

    Messages call the archive `source`.
    """
    try:
        with _members(archive) as members:
            recordings, size = _checked(members, source, max_gb)
            for path, member in recordings.items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                packed = member.open()
                assert packed is not None
                with packed, (folder / path).open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError):
        raise InputError(
            f"{source} is not a whole zip or tar archive (a cut-off download, or an error page?); "
            "get it again"
        ) from None
    except (UnicodeDecodeError, RuntimeError) as error:  # names, passwords, compression methods
        raise InputError(
            f"{source} cannot be unpacked ({error}); unpack it yourself and give the folder"
        ) from None
    return size


@contextmanager
def _members(archive: Path) -> Iterator[Iterator[_Member]]:
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive, metadata_encoding="utf-8") as zipped:
            yield (
                _Member(info.filename, info.file_size, False, partial(zipped.open, info))
                for info in zipped.infolist()
                if not info.is_dir()
            )
    else:
        with tarfile.open(archive) as tarred:
            yield (
                _Member(info.name, info.size, not info.isfile(), partial(tarred.extractfile, info))
                for info in tarred
                if not info.isdir()
            )


def _checked(
    members: Iterator[_Member], source: str, max_gb: float
) -> tuple[dict[Path, _Member], int]:
    """Return the recordings by path and the size of all, or refuse before any is written."""
    recordings, size = {}, 0
    for count, member in enumerate(members, 1):
        path = PurePosixPath(member.name.replace("\\", "/"))
        if path.is_absolute() or PureWindowsPath(member.name).drive or ".." in path.parts:
            raise InputError(f"{source}: '{member.name}' points outside the archive; repack it")
        if (size := size + member.size) > max_gb * 1e9:
            raise InputError(f"{source} unpacks to over {max_gb:g} GB; raise limits.unpacked_gb")
        if count > MAX_MEMBERS:
            raise InputError(f"{source} holds over {MAX_MEMBERS:,} files; give a folder instead")
        if is_audio(path):
            if member.is_link:
                raise InputError(f"{source}: '{member.name}' is a link; repack it with plain files")
            recordings[Path(path)] = member
    if not recordings:
        raise InputError(f"{source} holds no audio file; check the source")
    return recordings, size
