"""The task of whole recordings: one class each, or any number of tags."""

from dataclasses import dataclass, field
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
from weaksound.corpus.splits import inseparable_units
from weaksound.features.reading import read_hop, read_recordings
from weaksound.models.base import Labelled, TrainingData
from weaksound.tasks.excerpts import excerpts_of, timed_labels_of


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
    streams: bool = field(default=False, kw_only=True)
    """Whether the model's form does."""

    @cached_property
    def corpus(self) -> Corpus:
        """The annotated corpus."""
        return Corpus.load(self.corpus_files)

    @cached_property
    def split(self) -> pd.DataFrame:
        """Each recording's set."""
        return read_table(self.split_file)

    @cached_property
    def tags(self) -> Array:
        """The (recordings, classes) labels that were given. No verdict changes them."""
        return self.corpus.label_matrix()

    @property
    def single_label(self) -> bool:
        """Whether every training clip has exactly one class."""
        return not self.corpus.tagged

    def rows(self, name: str) -> Array:
        """Return the recordings of one set. A tagged corpus's exemplars are in none."""
        return np.flatnonzero(self.split["set"].eq(name) & ~self.corpus.recordings["exemplar"])

    def learned_rows(self) -> Array:
        """Return every recording that a model may have learned from."""
        return np.flatnonzero(self.split["set"] != "test")

    def training_data(self, kind: str) -> TrainingData:
        """Return all that a model may learn from."""
        train, excerpts = self._set(kind, "train")
        validation, validation_excerpts = self._set(kind, "validation")
        return TrainingData(
            Labelled.join(train, excerpts),
            validation,
            self.exemplars(kind),
            self.single_label,
            refit=True,
            with_validation=validation_excerpts,
            hop_seconds=read_hop(self.features[kind]),
            whole_recordings=True,
        )

    def validation_labels(self) -> Array:
        """Return the tags that held-out scores of the validation clips are measured against."""
        return np.asarray(self.tags[self.rows("validation")])

    def test_sets(self) -> dict[str, Examination]:
        """Return what a trained model is scored on."""
        rows = self.rows("test")
        clips = {
            k: read_recordings(path, rows, lazy=self.streams) for k, path in self.features.items()
        }
        return {"recordings": Examination(clips, self.tags[rows])}

    def exemplars(self, kind: str) -> Clips | None:
        """Return one isolated recording of each class, in the order of the classes."""
        if not len(rows := np.flatnonzero(self.split["exemplar"])):
            return None
        return read_recordings(
            self.features[kind], rows[np.argsort(self.tags[rows].argmax(axis=1))]
        )

    def _set(self, kind: str, name: str) -> tuple[Labelled, Labelled | None]:
        """Return a set's recordings; and their times as excerpts, unless the model streams."""
        if not len(rows := self.rows(name)):
            raise InputError(f"No recording is left for the {name} set; add recordings or groups")
        clips = read_recordings(self.features[kind], rows, lazy=self.streams)
        labels = self.tags[rows]
        known, hop = self.corpus.timed(rows), read_hop(self.features[kind])
        if self.streams:
            units = inseparable_units(self.corpus.recordings)[rows]
            return Labelled(clips, labels, units, timed_labels_of(known, clips.lengths, hop)), None
        heard = known[known["present"]]
        with_heard = labels.copy()
        with_heard[heard["clip"], heard["label"]] = True
        return Labelled(clips, with_heard), excerpts_of(known, Labelled(clips, labels), hop)
