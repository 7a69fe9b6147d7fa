"""The paper's task. Layouts, withheld labels and test clips stay out of its training data."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from weaksound.core.clips import Array
from weaksound.core.storage import open_hdf5
from weaksound.models.base import Labelled, TrainingData
from weaksound.runs.tasks.recordings import Examination, Recordings
from weaksound.store.features_file import read_hop, read_segments


@dataclass(frozen=True)
class Mixtures(Recordings):
    """Trains on weakly labelled segments, and tests on isolated recordings and their mixtures."""

    segments: dict[str, Path]
    """The segments' feature file of each kind."""
    labels: Path
    n_labelled: int
    n_unlabelled: int = 0
    """These follow the labelled ones in the pool, so adding some leaves those as they are."""

    @property
    def single_label(self) -> bool:
        """Never: a segment has several events."""
        return False

    def training_data(self, kind: str) -> TrainingData:
        """Return the first training segments, the validation segments and the exemplars."""
        path, count, lazy = self.segments[kind], self.n_labelled, self.streams
        with open_hdf5(self.labels, "labels") as file:
            train, validation = file["train/tags"][:count], file["validation/tags"][:]
        unlabelled = None
        if self.n_unlabelled:
            unlabelled = read_segments(path, "train", self.n_unlabelled, first=count, lazy=lazy)
        return TrainingData(
            Labelled(read_segments(path, "train", count, lazy=lazy), train),
            Labelled(read_segments(path, "validation", lazy=lazy), validation),
            self.exemplars(kind),
            hop_seconds=read_hop(path),
            unlabelled=unlabelled,
        )

    def validation_labels(self) -> Array:
        """Return the validation segments' tags."""
        with open_hdf5(self.labels, "labels") as file:
            return np.asarray(file["validation/tags"])

    def test_sets(self) -> dict[str, Examination]:
        """Return the test recordings, and the test segments with all of their labels."""
        with open_hdf5(next(iter(self.segments.values())), "segments") as file:
            event_classes = file["test/event_class"][:]
        labels = (event_classes[:, :, None] == np.arange(len(self.corpus.classes))).any(axis=1)
        clips = {kind: read_segments(path, "test") for kind, path in self.segments.items()}
        return super().test_sets() | {"mixtures": Examination(clips, labels)}
