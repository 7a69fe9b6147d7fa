"""Reading cached features, and no more of them than is asked for."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from weaksound.core.clips import Array, Clips, LazyClips, Rows
from weaksound.core.errors import InputError
from weaksound.core.grid import Grid
from weaksound.core.storage import open_hdf5
from weaksound.released import features as released
from weaksound.store.shard import StoredRows


def read_segments(
    path: Path, name: str, count: int | None = None, *, first: int = 0, lazy: bool = False
) -> Clips:
    """Return `count` segments of the set `name`, or all of them, from `first` on."""
    with open_hdf5(path, "segments") as file:
        offsets = file[name]["offsets"][first : None if count is None else first + count + 1]
        if not lazy:
            return Clips(file[name]["frames"][offsets[0] : offsets[-1]], offsets - offsets[0])
    frames = _held_open(path)[name]["frames"]
    return LazyClips(lambda index: frames[offsets[index] : offsets[index + 1]], np.diff(offsets))


def read_recordings(
    path: Path, rows: Iterable[int], *, lazy: bool = False, stretches: Array | None = None
) -> Clips:
    """Return the recordings at `rows` of the corpus's table, or a (start, end) of each."""
    every = recording_rows(path)
    chosen = [every[row] for row in rows]
    starts, ends = np.zeros(len(chosen), int), np.array([len(rows) for rows in chosen], int)
    if stretches is not None:
        firsts, lasts = np.vectorize(read_grid(path).row_at, [int])(stretches.T)
        starts, ends = np.minimum(firsts, ends - 1), np.minimum(lasts + 1, ends)
    clips = LazyClips(lambda index: chosen[index][starts[index] : ends[index]], ends - starts)
    return clips if lazy else Clips.of(clips)


def recording_rows(path: Path) -> list[Rows]:
    """Return the features of every recording, of which any part can be read alone.

    They come from the shards themselves: each read of the view would search all that it maps.
    """
    with open_hdf5(path, "recordings") as file:
        lengths, (names, numbers, starts) = (
            np.diff(file["offsets"][:]),
            released.row_places(file, path.name),
        )
    frames = []
    for number, (name, dataset) in enumerate(names):
        if not (path.parent / name).exists():
            raise InputError(
                f"{path}: shows {name}, which is gone; delete {path.parent} and run again"
            )
        frames.append(_held_open(path.parent / name)[dataset] if number in numbers else None)
    places = zip(numbers.tolist(), starts.tolist(), lengths.tolist(), strict=True)
    return [StoredRows(frames[number], start, start + length) for number, start, length in places]


def _held_open(path: Path) -> h5py.File:
    """Open a file that closes once its datasets are dropped."""
    return h5py.File(path, "r", locking=False)


def read_spec(path: Path) -> dict[str, Any]:
    """Return the settings that a file's features were computed with."""
    with open_hdf5(path, "recordings", "segments") as file:
        spec: dict[str, Any] = json.loads(file.attrs["features"])
        return spec


def read_hop(path: Path) -> float:
    """Return the seconds from one row of a file's features to the next."""
    with open_hdf5(path, "recordings", "segments") as file:
        return float(file.attrs["hop_seconds"])


def read_grid(path: Path) -> Grid:
    """Return when each row of a file's features lies."""
    with open_hdf5(path, "recordings", "segments") as file:
        return released.grid(file)


def read_fingerprint(path: Path) -> str:
    """Return the digest of the weights that a file's features were computed with, if any."""
    with open_hdf5(path, "recordings", "segments") as file:
        return str(file.attrs.get("fingerprint", ""))
