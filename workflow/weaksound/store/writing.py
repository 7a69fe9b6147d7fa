"""Writing features into HDF5 as they arrive, so that memory does not grow with a corpus."""

import json
import logging
from collections.abc import Iterable
from typing import Any

import h5py
import numpy as np

from weaksound.core.clips import Array
from weaksound.core.errors import InputError
from weaksound.features.extractor import Extractor

logger = logging.getLogger(__name__)

LAYOUT = "Item i is frames[offsets[i]:offsets[i + 1]], as (time, bands)."
DESCRIPTION = (
    *("features", "fingerprint", "sample_rate"),
    *("start_seconds", "hop_seconds", "window_seconds"),
)
"""The attributes that `describe` sets."""
_VALUES_AT_ONCE = 1 << 21
_CHUNK_VALUES = 1 << 16


def describe(file: h5py.File, spec: dict[str, Any], extractor: Extractor) -> None:
    """Say in `file` how its features are computed."""
    file.attrs["features"] = json.dumps(spec)
    file.attrs["fingerprint"] = extractor.fingerprint
    file.attrs["sample_rate"] = extractor.sample_rate
    start, hop, window = extractor.grid
    file.attrs.update(start_seconds=start, hop_seconds=hop, window_seconds=window)
    file.create_dataset("frequencies", data=extractor.frequencies).attrs["units"] = "Hz"


def checked_rows(rows: Array, extractor: Extractor) -> Array:
    """Return an extractor's rows as float32, once they are seen to be features."""
    rows, bands = np.asarray(rows, np.float32), len(extractor.frequencies)
    if rows.shape[1:] != (bands,) or not np.isfinite(rows).all():
        raise InputError(
            f"{type(extractor).__name__}: features should be finite, and of shape "
            f"(time, {bands}) as its frequencies say, not {rows.shape}"
        )
    return rows


def write_clips(group: h5py.Group, clips: Iterable[Iterable[Array]], extractor: Extractor) -> None:
    """Check and write `frames` and `offsets`. Each clip comes as pieces of (time, bands)."""
    bands = len(extractor.frequencies)
    chunk = max(1, min(1024, _CHUNK_VALUES // bands)), bands
    frames = group.create_dataset(
        "frames", (0, bands), np.float32, maxshape=(None, bands), chunks=chunk
    )
    frames.attrs["units"] = extractor.units
    offsets, written, end = [0], 0, 0
    pending: list[Array] = []

    def flush() -> None:
        nonlocal written
        frames.resize(end, axis=0)
        frames[written:], written = np.concatenate(pending), end
        pending.clear()
        logger.info("%s: %d done", group.name, len(offsets) - 1)

    for pieces in clips:
        for piece in pieces:
            if (end - written) * bands >= _VALUES_AT_ONCE:
                flush()
            pending.append(checked_rows(piece, extractor))
            end += len(piece)
        offsets.append(end)
    flush()
    group["offsets"] = np.array(offsets)
