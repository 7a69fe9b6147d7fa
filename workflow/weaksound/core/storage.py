"""Writing files whole or not at all, and HDF5 files that state their format."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import h5py

from weaksound.core.errors import InputError

FORMAT_VERSIONS = {
    "draws": 2,
    "labels": 1,
    "segments": 2,
    "recordings": 2,
    "model": 2,
    "annotations": 1,
    "scores": 1,
    "encoder": 1,
}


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


@contextmanager
def create_hdf5(path: Path, kind: str, description: str) -> Iterator[h5py.File]:
    """Create a weaksound file of one of the kinds in `FORMAT_VERSIONS`, atomically."""
    with atomic(path) as partial, h5py.File(partial, "w", locking=False) as file:
        file.attrs["format"] = f"weaksound.{kind}"
        file.attrs["format_version"] = FORMAT_VERSIONS[kind]
        file.attrs["description"] = description
        yield file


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
