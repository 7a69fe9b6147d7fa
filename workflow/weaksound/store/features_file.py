"""Reading cached features, and no more of them than is asked for."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from weaksound.core.clips import Array, Clips, LazyClips, Rows
from weaksound.core.grid import Grid
from weaksound.core.storage import open_hdf5
from weaksound.store.shard import StoredRows


def read_segments(path: Path, name: str, count: int | None = None, *, lazy: bool = False) -> Clips:
    """Return the first `count` segments of the set `name`, or all of them."""
    with open_hdf5(path, "segments") as file:
        offsets = file[name]["offsets"][: None if count is None else count + 1]
        if lazy:
            return _on_disk(path, name, range(len(offsets) - 1))
        return Clips(file[name]["frames"][: offsets[-1]], offsets)


def read_recordings(
    path: Path, rows: Iterable[int], *, lazy: bool = False, stretches: Array | None = None
) -> Clips:
    """Return the recordings at `rows` of the corpus's table, or a (start, end) of each."""
    with open_hdf5(path, "recordings"):
        clips = _on_disk(path, "/", rows, stretches)
    return clips if lazy else Clips.of(clips)


@contextmanager
def open_rows(path: Path) -> Iterator[list[Rows]]:
    """Yield the features of every recording, of which any part can be read alone."""
    with open_hdf5(path, "recordings") as file:
        yield [StoredRows(file["frames"], *ends) for ends in pairwise(file["offsets"][:].tolist())]


def _on_disk(
    path: Path, name: str, rows: Iterable[int], stretches: Array | None = None
) -> LazyClips:
    group = h5py.File(path, "r", locking=False)[name]  # it closes once the clips are dropped
    frames, offsets, chosen = group["frames"], group["offsets"][:], np.array(list(rows), int)
    starts, ends = offsets[chosen], offsets[chosen + 1]
    if stretches is not None:
        grid = read_grid(path)
        firsts, lasts = starts + np.vectorize(grid.row_at, [int])(stretches.T)
        starts, ends = np.minimum(firsts, ends - 1), np.minimum(lasts + 1, ends)
    return LazyClips(lambda index: frames[starts[index] : ends[index]], ends - starts)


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
    """Return when each row of a file's features lies. The first release stored only the hop."""
    with open_hdf5(path, "recordings", "segments") as file:
        hop = float(file.attrs["hop_seconds"])
        start, window = file.attrs.get("start_seconds", 0), file.attrs.get("window_seconds", hop)
        return Grid(float(start), hop, float(window))


def read_fingerprint(path: Path) -> str:
    """Return the digest of the weights that a file's features were computed with, if any."""
    with open_hdf5(path, "recordings", "segments") as file:
        return str(file.attrs.get("fingerprint", ""))
