"""What the training jobs share: between feature files and a model file."""

from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from weaksound.features.reading import read_spec
from weaksound.models.base import Curve, TrainingData
from weaksound.models.stored import StoredModel
from weaksound.models.training import keep_freed_memory, train_model
from weaksound.storage import open_hdf5
from weaksound.tables import write_table


def train_run(
    name: str,
    settings: dict[str, Any],
    data: dict[str, TrainingData],
    *,
    recordings: dict[str, Path],
    members: list[str],
    seed: int,
    device: str,
) -> tuple[StoredModel, Curve]:
    """Train a model that carries the classes and feature settings of the `recordings` files."""
    keep_freed_memory()
    with open_hdf5(next(iter(recordings.values())), "recordings") as file:
        classes = list(file["classes"].asstr())
    return train_model(
        name,
        settings,
        data,
        members=[StoredModel.load(Path(path), device) for path in members],
        classes=classes,
        features={kind: read_spec(path) for kind, path in recordings.items()},
        seed=seed,
        device=device,
    )


def save_run(model: StoredModel, curve: Curve, model_path: Path, curve_path: Path) -> None:
    """Write the curve first: later jobs take the model as the sign that the run is whole."""
    columns = dict.fromkeys(["step", "train_loss", "validation_loss", *chain(*curve)])
    write_table(curve_path, pd.DataFrame(curve, columns=list(columns)))
    model.save(model_path)
