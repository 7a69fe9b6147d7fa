"""A study's own axes. They outlast its models, so that a retrained one reads the same vectors."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from weaksound.core.clips import Array, Clips
from weaksound.core.errors import InputError
from weaksound.core.storage import create_hdf5, open_hdf5
from weaksound.features.projection import Projection
from weaksound.features.weights import read_encoder
from weaksound.store.sources import RowSource


@dataclass(frozen=True)
class AxesFiles:
    """The files that say how an archive's vectors are made."""

    receipt: Path
    """It changes when the axes do, which lie beside it."""
    encoder: Path | None

    def load(self) -> RowSource:
        """Return the features and their axes."""
        return read_axes(self.receipt.with_suffix(".h5"), self.encoder)[0]

    def lowest_rate(self) -> int:
        """Return the lowest sample rate of the audio that the axes were fitted to."""
        with open_hdf5(self.receipt.with_suffix(".h5"), "axes") as file:
            return int(file.attrs["lowest_rate"])

    def unheard(self) -> tuple[Array, ...]:
        """Return the stretches of the archive that the axes were fitted to, as vectors."""
        with open_hdf5(self.receipt.with_suffix(".h5"), "axes") as file:
            return tuple(Clips(file["unheard"][:].astype(np.float32), file["unheard_offsets"][:]))


def write_axes(
    path: Path,
    source: RowSource,
    origin: str,
    version: str,
    lowest_rate: int,
    unheard: Sequence[Array],
) -> None:
    """Store a source's axes. `origin` stands for the settings and weights behind them.

    The `unheard` stretches of vectors stay with them, so that a growing archive retrains no model.
    """
    assert source.projection is not None
    with create_hdf5(path, "axes", "The mean, spread and axes that make vectors of rows") as file:
        file.attrs.update(features=json.dumps(source.spec), fingerprint=source.fingerprint)
        file.attrs.update(origin=origin, version=version, key=source.key, lowest_rate=lowest_rate)
        file.update(source.projection._asdict())
        none = np.zeros((0, source.projection.axes.shape[1]))
        file["unheard"] = np.concatenate([none, *unheard]).astype(np.float16)
        file["unheard_offsets"] = np.cumsum([0, *map(len, unheard)])


def read_axes(path: Path, encoder: Path | None = None) -> tuple[RowSource, str]:
    """Return what `write_axes` was given."""
    with open_hdf5(path, "axes") as file:
        source = RowSource(
            json.loads(file.attrs["features"]),
            read_encoder(encoder),
            file.attrs["fingerprint"],
            Projection(*(file[name][:] for name in Projection._fields)),
        )
        if source.key != file.attrs["key"]:
            raise InputError(f"{path}: is damaged; delete it")
        return source, file.attrs["origin"]
