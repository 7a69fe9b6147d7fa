"""Reading one cell of a finished study, for measurements that never touch its test clips."""

from pathlib import Path

import numpy as np

from weaksound.clips import Array
from weaksound.features.reading import read_recordings
from weaksound.features.training_data import from_segments
from weaksound.models.base import Labelled, TrainingData
from weaksound.storage import open_hdf5
from weaksound.tables import read_table


def load_cell(
    study: Path, *, fold: int, n_ovl: int, n_lbl: int, n_tr: int
) -> tuple[TrainingData, Labelled]:
    """Return a run's training data, and the fold's isolated validation recordings."""
    split = read_table(study / f"splits/fold{fold}.csv")
    recordings = study / "features/mel/recordings.h5"
    data = from_segments(
        study / f"features/mel/fold{fold}/ovl{n_ovl}.h5",
        study / f"labels/fold{fold}/lbl{n_lbl}.h5",
        recordings,
        split,
        n_tr=n_tr,
    )
    rows = np.flatnonzero(split["set"] == "validation")
    with open_hdf5(recordings) as file:
        return data, Labelled(read_recordings(recordings, rows), file["labels"][rows])


def accuracy(scores: Array, isolated: Labelled) -> float:
    """Return the percentage of clips whose best score is their class's."""
    return round(100 * float(np.mean(scores.argmax(axis=1) == isolated.labels.argmax(axis=1))), 1)
