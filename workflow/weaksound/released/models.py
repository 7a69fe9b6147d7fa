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
    if "timing" in model:  # the last of its spectrogram's settings says the same
        spectrogram = np.append(model["timing/spectrogram"], True)
        del model["timing/spectrogram"]
        model["timing/spectrogram"] = spectrogram
