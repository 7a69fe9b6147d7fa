"""A shard's file of features, from which each recording's rows are taken instead of computed again.

The file lists its recordings, and has a group for each source of rows, with `frames` and
`offsets`. Rows are stored under a key that follows from their recording's content, so a stored row
can never belong to another recording.
"""

import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

from weaksound.core.clips import Array, Rows
from weaksound.core.errors import InputError
from weaksound.core.grid import Grid
from weaksound.core.storage import create_hdf5, open_hdf5
from weaksound.features.precision import agreed_precision
from weaksound.released import shards as released
from weaksound.store.recording import Recording
from weaksound.store.tree import lies_within

_ROWS_AT_ONCE = 2000
_CHUNK_VALUES = 1 << 16
_ABOUT = "A group per source of rows. Recording keys[i] is frames[offsets[i]:offsets[i + 1]]."


class Origin(NamedTuple):
    """How a shard's rows are computed."""

    sources: list[str]
    """Their sorted names."""
    version: str
    """It stands for all that those names do not."""


class StoredRows:
    """Some rows of a dataset, which are read as they are sliced."""

    def __init__(self, frames: h5py.Dataset, start: int, end: int) -> None:
        self._frames, self._start, self._count = frames, start, end - start

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, rows: slice) -> Array:
        start, stop, _ = rows.indices(self._count)
        return np.asarray(self._frames[self._start + start : self._start + stop])


def in_slices(kind: str, rows: Rows) -> Iterator[tuple[str, Array]]:
    """Yield rows as the bounded pieces that `ShardWriter.add` takes."""
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        yield kind, rows[start : start + _ROWS_AT_ONCE]


class StoredShard:
    """An open file of a shard."""

    def __init__(self, file: h5py.File) -> None:
        self.file = file
        self.places = {key: place for place, key in enumerate(file["keys"].asstr()[:])}
        self._checksums = file["checksums"][:]
        self._frames = {kind: group["frames"] for kind, group in file["rows"].items()}
        self._offsets = {kind: group["offsets"][:] for kind, group in file["rows"].items()}
        stated = json.loads(file.attrs.get("grids", "{}"))
        self.grids = {name: Grid(*grid) for name, grid in stated.items()}
        self.recordings = [Recording.parse(fields) for fields in released.files(file)]
        """All that it lists, also those that have no rows."""

    def has_origin(self, origin: Origin) -> bool:
        """Whether its rows were computed in this way, and at the study's precision."""
        is_as_precise = self.file.attrs.get("precision", "") in ("", agreed_precision())
        version = released.version(self.file, origin.version)
        return is_as_precise and (sorted(self.grids), version) == origin

    def rows(self, key: str) -> dict[str, Rows]:
        """Return a recording's rows of each kind. They are read as they are sliced."""
        place = self.places[key]
        return {
            kind: StoredRows(frames, *self._offsets[kind][place : place + 2].tolist())
            for kind, frames in self._frames.items()
        }

    def rows_of(self, key: str) -> range:
        """Return where a recording's rows lie, in a shard that has one source."""
        (offsets,) = self._offsets.values()
        return range(*offsets[self.places[key] : self.places[key] + 2].tolist())

    def pieces(self, key: str) -> Iterator[tuple[str, Array]]:
        """Yield a recording's rows in bounded pieces, each with its kind of feature."""
        for kind, rows in self.rows(key).items():
            yield from in_slices(kind, rows)

    def is_intact(self, key: str) -> bool:
        """Whether it holds a recording's rows, and they are what was written."""
        if key not in self.places:
            return False
        checksums = dict.fromkeys(self._frames, 0)
        try:
            for kind, piece in self.pieces(key):
                checksums[kind] = zlib.crc32(piece.tobytes(), checksums[kind])
        except OSError:
            return False
        return bool(sum(checksums.values()) == self._checksums[self.places[key]])


class ShardWriter:
    """Adds recordings to a new file of a shard."""

    def __init__(self, file: h5py.File) -> None:
        self.file = file
        self.keys: dict[str, int] = {}
        """The recordings so far, each with the checksum of its rows."""
        self.recordings: list[Recording] = []
        self.grids: dict[str, Grid] = {}
        self._rows = file.create_group("rows")
        self._frames: dict[str, h5py.Dataset] = {}
        self._offsets: dict[str, list[int]] = {}

    def add(self, key: str, pieces: Iterable[tuple[str, Array]]) -> None:
        """Write a recording's rows. If `pieces` raises an error, none of them count."""
        ends = {kind: offsets[-1] for kind, offsets in self._offsets.items()}
        checksums: dict[str, int] = {}
        for kind, piece in pieces:
            if kind not in self._frames:
                self._begin(kind, piece)
            start = ends.get(kind, 0)
            ends[kind] = start + len(piece)
            self._frames[kind].resize(ends[kind], axis=0)
            self._frames[kind][start:] = piece
            checksums[kind] = zlib.crc32(piece.tobytes(), checksums.get(kind, 0))
        for kind, end in ends.items():
            self._offsets[kind].append(end)
        self.keys[key] = sum(checksums.values())

    def finish(self) -> None:
        """Write where each recording lies."""
        for kind, offsets in self._offsets.items():
            self._frames[kind].resize(offsets[-1], axis=0)
            self._rows[kind]["offsets"] = np.array(offsets)
        self.file.attrs["grids"] = json.dumps(self.grids)
        self.file["files"] = json.dumps([recording._asdict() for recording in self.recordings])
        self.file["keys"] = np.array(list(self.keys), "S")
        self.file["checksums"] = np.array(list(self.keys.values()), np.int64)

    def _begin(self, kind: str, piece: Array) -> None:
        bands = piece.shape[1]
        self._offsets[kind] = [0] * (len(self.keys) + 1)
        self._frames[kind] = self._rows.create_group(kind).create_dataset(
            "frames",
            (0, bands),
            piece.dtype,
            maxshape=(None, bands),
            chunks=(max(1, min(1024, _CHUNK_VALUES // bands)), bands),
        )


@contextmanager
def create_shard(path: Path, origin: Origin) -> Iterator[ShardWriter]:
    """Write a shard's file."""
    with create_hdf5(path, "shard", _ABOUT) as file:
        file.attrs["version"] = origin.version
        writer = ShardWriter(file)
        yield writer
        writer.finish()


@contextmanager
def open_shard(path: Path) -> Iterator[StoredShard]:
    """Open a shard's file for reading."""
    with open_hdf5(path, "shard") as file:
        yield StoredShard(file)


@contextmanager
def earlier_shards(path: Path) -> Iterator[list[StoredShard]]:
    """Open the files that may hold recordings of the shard at `path`, the latest first.

    These are its own last file, and those of the shards that it was divided from or joined from.
    """
    number, found = int(path.stem), []
    related = [
        shard
        for shard in shards_in(path.parent)
        if lies_within(number, shard) or lies_within(shard, number)
    ]
    with ExitStack() as stack:
        for other in sorted(related, reverse=True):
            with suppress(InputError, OSError, KeyError, ValueError):  # a damaged file is of no use
                found.append(stack.enter_context(open_shard(path.with_stem(str(other)))))
        yield found


def shards_in(folder: Path) -> list[int]:
    """Return the numbers of the shards that have a file in a folder."""
    return [int(file.stem) for file in folder.glob("*.h5") if file.stem.isdecimal()]


def remove_other_shards(current: list[Path]) -> None:
    """Delete what is left of shards that have been divided or joined, given today's files."""
    for folder, suffix in {(path.parent, path.suffix) for path in current}:
        for path in set(folder.glob(f"[0-9]*{suffix}")) - set(current):
            path.unlink()
