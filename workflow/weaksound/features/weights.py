"""The fetched weights that a kind of feature needs, which travel with its features and models."""

import hashlib
from pathlib import Path

import h5py
import numpy as np

from weaksound.core.clips import Array
from weaksound.core.storage import open_hdf5


def read_encoder(path: Path | None) -> dict[str, Array]:
    """Return the weights in a file of an encoder or of recordings' features; often none."""
    if path is None:
        return {}
    with open_hdf5(path, "encoder", "recordings") as file:
        return {name: values[()] for name, values in file.get("encoder", {}).items()}


def write_encoder(file: h5py.File, weights: dict[str, Array]) -> None:
    """Store what `read_encoder` returns."""
    if weights:
        file.create_group("encoder").update(weights)


def digest_weights(weights: dict[str, Array]) -> str:
    """Return a SHA-256 of names and values."""
    digest = hashlib.sha256()
    for name in sorted(weights):
        digest.update(name.encode())
        digest.update(np.ascontiguousarray(weights[name]).data)
    return digest.hexdigest()
