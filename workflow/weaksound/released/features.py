"""Files of features that say less than today's."""

import json

import h5py
import numpy as np

from weaksound.core.clips import Array
from weaksound.core.grid import Grid


def grid(features: h5py.File) -> Grid:
    """Return when each row lies. The first versions stored only the hop."""
    hop = float(features.attrs["hop_seconds"])
    start, window = (
        features.attrs.get("start_seconds", 0),
        features.attrs.get("window_seconds", hop),
    )
    return Grid(float(start), hop, float(window))


def row_places(recordings: h5py.File, name: str) -> tuple[list[tuple[str, str]], Array, Array]:
    """Return the files and datasets that hold the rows, and each recording's file and first row.

    Up to version 2, the file called `name` held them itself.
    """
    if recordings.attrs["format_version"] <= 2:
        starts = recordings["offsets"][:-1]
        return [(name, "frames")], np.zeros(len(starts), int), starts
    dataset = f"rows/{json.loads(recordings.attrs['features'])['kind']}/frames"
    files = [(shard, dataset) for shard in recordings["shards"].asstr()]
    return files, recordings["shard"][:], recordings["shard_row"][:]
