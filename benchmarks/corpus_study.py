"""Reading one cell of a finished study, for measurements that never touch its test clips."""

from pathlib import Path

import numpy as np

from weaksound.core.clips import Array
from weaksound.corpus.files import CorpusFiles
from weaksound.models.base import Labelled, TrainingData
from weaksound.runs.tasks.mixtures import Mixtures
from weaksound.store.features_file import read_recordings


def load_cell(
    study: Path, *, fold: int, n_ovl: int, n_lbl: int, n_tr: int
) -> tuple[TrainingData, Labelled]:
    """Return a run's training data, and the fold's isolated validation recordings."""
    task = Mixtures(
        CorpusFiles.below(study),
        study / f"splits/fold{fold}.csv",
        {"mel": study / "features/mel/recordings.h5"},
        {"mel": study / f"features/mel/fold{fold}/ovl{n_ovl}.h5"},
        study / f"labels/fold{fold}/lbl{n_lbl}.h5",
        n_tr,
    )
    rows = task.rows("validation")
    clips = read_recordings(task.features["mel"], rows)
    return task.training_data("mel"), Labelled(clips, task.corpus.label_matrix()[rows])


def accuracy(scores: Array, isolated: Labelled) -> float:
    """Return the percentage of clips whose best score is their class's."""
    return round(100 * float(np.mean(scores.argmax(axis=1) == isolated.labels.argmax(axis=1))), 1)
