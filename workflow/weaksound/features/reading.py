"""Reading cached features, and no more of them than is asked for."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from weaksound.clips import Clips
from weaksound.core.storage import open_hdf5


def read_segments(path: Path, name: str, count: int | None = None) -> Clips:
    """Return the first `count` segments of the set `name`, or all of them."""
    with open_hdf5(path, "segments") as file:
        offsets = file[name]["offsets"][: None if count is None else count + 1]
        return Clips(file[name]["frames"][: offsets[-1]], offsets)


def read_recordings(path: Path, rows: Iterable[int]) -> Clips:
    """Return the recordings at `rows` of the corpus's table."""
    with open_hdf5(path, "recordings") as file:
        frames, offsets = file["frames"], file["offsets"][:]
        return Clips.of(frames[offsets[row] : offsets[row + 1]] for row in rows)


def read_spec(path: Path) -> dict[str, Any]:
    """Return the settings that a file's features were computed with."""
    with open_hdf5(path, "recordings", "segments") as file:
        spec: dict[str, Any] = json.loads(file.attrs["features"])
        return spec


def read_hop(path: Path) -> float:
    """Return the seconds from one row of a file's features to the next."""
    with open_hdf5(path, "recordings", "segments") as file:
        return float(file.attrs["hop_seconds"])
