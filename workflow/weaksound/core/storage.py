"""Writing files whole or not at all, and HDF5 files that state their format."""

import errno
import io
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import h5py

from weaksound.core.errors import InputError

FORMAT_VERSIONS = {
    "draws": 2,
    "labels": 2,
    "segments": 2,
    "recordings": 3,
    "model": 4,
    "annotations": 1,
    "scores": 1,
    "encoder": 1,
    "shard": 2,
    "axes": 2,
    "lesson": 1,
    "marks": 1,
}
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary name that becomes `path` once the block has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # A fixed name, so that the next attempt overwrites what a killed one left.
    partial = path.with_name(f".partial.{path.name}")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    except OSError as error:
        if error.errno in _NO_ROOM and error.filename is None:
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def staged_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty folder that replaces `folder` once the block has succeeded."""
    staging = folder.with_name(f".partial.{folder.name}")
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    try:
        yield staging
        shutil.rmtree(folder, ignore_errors=True)
        staging.rename(folder)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")


class _WatchedFile(io.FileIO):
    """A file that remembers a failed write.

    HDF5 writes much of its data as objects are dropped, where h5py can only ignore an exception,
    and it cannot close a file cleanly after one. So it is told that every write has succeeded.
    """

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data).cast("B")
        size = len(rest)
        with self._watching():
            while len(rest) and not self.failure:
                rest = rest[super().write(rest) :]
        return size

    def readinto(self, buffer: Any) -> int:
        """Give zeros for what a failed write has left out. HDF5 would crash on stale memory."""
        space = memoryview(buffer).cast("B")
        count = super().readinto(space) or 0
        space[count:] = bytes(len(space) - count)
        return len(space)

    def truncate(self, size: int | None = None) -> int:
        with self._watching():
            super().truncate(size)
        return size or 0

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = self.failure or error


@contextmanager
def create_hdf5(path: Path, kind: str, description: str) -> Iterator[h5py.File]:
    """Create a weaksound file of one of the kinds in `FORMAT_VERSIONS`, atomically."""
    with atomic(path) as partial, _WatchedFile(partial, "w+") as watched:
        try:
            with h5py.File(watched, "w") as file:
                file.attrs["format"] = f"weaksound.{kind}"
                file.attrs["format_version"] = FORMAT_VERSIONS[kind]
                file.attrs["description"] = description
                yield file
        finally:
            if watched.failure:  # it is also the cause of any error that came after it
                raise watched.failure


@contextmanager
def open_hdf5(path: Path, *kinds: str, apart: bool = False) -> Iterator[h5py.File]:
    """Open a weaksound file for reading, and check that it is of one of `kinds`, if given.

    HDF5 refuses a file that the process has open in another mode, unless it is opened `apart`.
    """
    with ExitStack() as stack:
        try:
            source = stack.enter_context(path.open("rb")) if apart else path
            # Files never change once they are named, and many cluster file systems cannot lock.
            file = stack.enter_context(h5py.File(source, "r", locking=False))
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno else "not a whole HDF5 file"
            raise InputError(f"{path}: {cause}") from None
        kind = kind_of(file)
        if kind not in (kinds or FORMAT_VERSIONS):
            raise InputError(f"{path}: not a weaksound {' or '.join(kinds) or 'HDF5'} file")
        if (version := file.attrs["format_version"]) > FORMAT_VERSIONS[kind]:
            raise InputError(f"{path}: format version {version} needs a newer weaksound; upgrade")
        yield file


def kind_of(file: h5py.File) -> str:
    """Return the kind that a file was created with."""
    return str(file.attrs.get("format", "")).removeprefix("weaksound.")
