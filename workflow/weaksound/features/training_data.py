"""Gathering what a model may see. Recipes, withheld labels and test clips stay behind."""

from pathlib import Path

import numpy as np
import pandas as pd

from weaksound.clips import Clips
from weaksound.errors import InputError
from weaksound.features.reading import read_recordings, read_segments
from weaksound.models.base import Labelled, TrainingData
from weaksound.storage import open_hdf5


def from_segments(
    segments: Path, labels: Path, recordings: Path, split: pd.DataFrame, *, n_tr: int
) -> TrainingData:
    """Return the first `n_tr` training segments, the validation segments and the exemplars."""
    with open_hdf5(labels, "labels") as file:
        train, validation = file["train/tags"][:n_tr], file["validation/tags"][:]
    return TrainingData(
        Labelled(read_segments(segments, "train", n_tr), train),
        Labelled(read_segments(segments, "validation"), validation),
        _exemplars(recordings, split),
    )


def from_recordings(recordings: Path, split: pd.DataFrame, *, tagged: bool) -> TrainingData:
    """Return whole recordings with their own labels."""
    with open_hdf5(recordings, "recordings") as file:
        labels = file["labels"][:]
    # A tagged corpus's exemplars come from outside its table.
    usable = ~split["exemplar"] if tagged else True
    sets = []
    for name in ("train", "validation"):
        if not len(rows := np.flatnonzero(split["set"].eq(name) & usable)):
            raise InputError(f"No recording is left for the {name} set; add recordings or groups")
        sets.append(Labelled(read_recordings(recordings, rows), labels[rows]))
    exemplars = _exemplars(recordings, split)
    return TrainingData(sets[0], sets[1], exemplars, single_label=not tagged, refit=True)


def _exemplars(recordings: Path, split: pd.DataFrame) -> Clips | None:
    if not len(rows := np.flatnonzero(split["exemplar"])):
        return None
    with open_hdf5(recordings, "recordings") as file:
        classes = file["labels"][rows].argmax(axis=1)
    return read_recordings(recordings, rows[np.argsort(classes)])
