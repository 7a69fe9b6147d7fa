"""Models that were stored with less than today's, upgraded as they are opened."""

import io
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np

from weaksound.core.storage import open_hdf5

DETECTOR_CODE = "weaksound.detector.model:ReleasedDetector"
"""What runs a part that is marked as a `released_detector`."""
_GAP_SECONDS = 0.2
"""That of every class, before a model stored its own."""
_ATTRIBUTES = {
    "fingerprints": "{}",
    # With these two, a model of version 1 or 2 keeps the scores that it gave.
    "rounds_vectors": False,
    "longest_clip_seconds": math.inf,
}
_TIMING_RULES = {
    "core_seconds": 10, "margin_seconds": 3, "lowest_share": 1 / 400, "hops_per_frame": 4,
    "least_frame_samples": 256, "most_frame_seconds": 0.064, "faintest": 1e-3,
    "zeros_are_background": True, "share_of_threshold": 0.5, "reach_seconds": 0.2, "flutter": 0.5,
    "smoothed_bands": 3, "smoothed_seconds": 0.03, "nearby_seconds": 2, "share_of_peak": 0.3,
    "share_of_run": 0.5, "least_peak": 0.5, "least_seconds": 0.02, "smoothed_frames": 5,
    "nearby_frames": 31, "least_chance": 0.05,
}  # fmt: skip
"""What the releases had in their code. These stay when today's change."""


@contextmanager
def open_model(path: Path) -> Iterator[h5py.File]:
    """Open a model of any version as one of today's. The file itself is never changed."""
    with open_hdf5(path, "model", apart=True) as file:
        if file.attrs["format_version"] >= 4:
            yield file
            return
    with h5py.File(io.BytesIO(path.read_bytes()), "r+") as copy:
        _upgrade(copy)
        yield copy


def _upgrade(model: h5py.File) -> None:
    classes = len(model["classes"])
    datasets = {
        "gaps": np.full(classes, _GAP_SECONDS),
        "least_durations": np.zeros(classes),
        "unproven": np.zeros(classes, bool),
        "doubtful": np.zeros(classes, bool),
        "digests": np.zeros(0, "S32"),
    }
    model.update({name: values for name, values in datasets.items() if name not in model})
    model.attrs.update(_ATTRIBUTES | dict(model.attrs))
    for name, part in model["parts"].items():
        part.attrs.update({"model": name, "whole_recordings": False} | dict(part.attrs))
        part.attrs["released_detector"] = "axes" in part and (
            "span" in part or "search_bias" in part
        )
    features = json.loads(model.attrs["features"])
    for spec in features.values():
        if spec["kind"] in ("modulation", "embedding"):
            spec["zeros_are_background"] = True
    model.attrs["features"] = json.dumps(features)
    if "timing" in model:
        model["timing"].update({f"rules.{name}": value for name, value in _TIMING_RULES.items()})
