"""The task of whole recordings: one class each, or any number of tags."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from weaksound.clips import Array, Clips
from weaksound.core.errors import InputError
from weaksound.core.tables import read_table
from weaksound.corpus.catalogue import Corpus
from weaksound.corpus.files import CorpusFiles
from weaksound.features.reading import read_hop, read_recordings
from weaksound.models.base import Labelled, TrainingData
from weaksound.tasks.excerpts import cut_excerpts


class Examination(NamedTuple):
    """A test set: its clips in each kind of feature, and their (clips, classes) labels."""

    clips: dict[str, Clips]
    labels: Array


@dataclass(frozen=True)
class Recordings:
    """Trains on a split's recordings as they are, and tests on its others."""

    corpus_files: CorpusFiles
    split_file: Path
    features: dict[str, Path]
    """The recordings' feature file of each kind."""

    @cached_property
    def corpus(self) -> Corpus:
        """The annotated corpus."""
        return Corpus.load(self.corpus_files)

    @cached_property
    def split(self) -> pd.DataFrame:
        """Each recording's set."""
        return read_table(self.split_file)

    @property
    def single_label(self) -> bool:
        """Whether every training clip has exactly one class."""
        return not self.corpus.tagged

    def rows(self, name: str) -> Array:
        """Return the recordings of one set. A tagged corpus's exemplars are in none."""
        return np.flatnonzero(self.split["set"].eq(name) & ~self.corpus.recordings["exemplar"])

    def training_data(self, kind: str) -> TrainingData:
        """Return all that a model may learn from."""
        labels, sets = self.corpus.label_matrix(), []
        for name in ("train", "validation"):
            if not len(rows := self.rows(name)):
                raise InputError(
                    f"No recording is left for the {name} set; add recordings or groups"
                )
            sets.append(Labelled(read_recordings(self.features[kind], rows), labels[rows]))
        train, validation = sets
        return TrainingData(
            Labelled.join(train, self._excerpts(kind, "train", train)),
            validation,
            self.exemplars(kind),
            self.single_label,
            refit=True,
            with_validation=self._excerpts(kind, "validation", validation),
        )

    def test_sets(self) -> dict[str, Examination]:
        """Return what a trained model is scored on."""
        rows = self.rows("test")
        clips = {kind: read_recordings(path, rows) for kind, path in self.features.items()}
        return {"recordings": Examination(clips, self.corpus.label_matrix()[rows])}

    def exemplars(self, kind: str) -> Clips | None:
        """Return one isolated recording of each class, in the order of the classes."""
        if not len(rows := np.flatnonzero(self.split["exemplar"])):
            return None
        classes = self.corpus.label_matrix()[rows].argmax(axis=1)
        return read_recordings(self.features[kind], rows[np.argsort(classes)])

    def _excerpts(self, kind: str, name: str, whole: Labelled) -> Labelled | None:
        """Return clips cut at the times that the user gave for the recordings of one set."""
        paths, known = self.corpus.recordings["path"].iloc[self.rows(name)], self.corpus.annotations
        timed = known[known["present"] & known["onset"].notna() & known["path"].isin(paths)]
        place, hop, parts = pd.Index(paths), read_hop(self.features[kind]), []
        for path, own in timed.groupby("path", sort=False):
            row, labels = place.get_loc(path), own[["class"]].to_numpy() == self.corpus.classes
            spans, untimed = (
                own[["onset", "offset"]].to_numpy(),
                whole.labels[row] & ~labels.any(axis=0),
            )
            parts.append(cut_excerpts(whole.clips[row], spans, labels, untimed, hop))
        return Labelled.join(*parts) if parts else None
