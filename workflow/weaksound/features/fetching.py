"""Fetching the weights that a kind of feature needs."""

from pathlib import Path
from typing import Any

from weaksound.core.registry import resolve
from weaksound.core.storage import create_hdf5
from weaksound.features.weights import write_encoder


def fetch_encoder(fetch: str, options: dict[str, Any], *, encoder: Path) -> None:
    """Store what the function `fetch` returns, so that later jobs need no network."""
    weights = resolve(fetch)(**options)
    with create_hdf5(encoder, "encoder", "The weights of a frozen encoder") as file:
        write_encoder(file, weights)
