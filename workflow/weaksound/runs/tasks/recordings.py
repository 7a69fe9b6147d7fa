"""The task of whole recordings: one class each, or any number of tags."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from weaksound.core.candidates import Candidates
from weaksound.core.clips import Array, Clips
from weaksound.core.errors import InputError
from weaksound.core.grid import Grid
from weaksound.core.tables import read_table
from weaksound.corpus import splits
from weaksound.corpus.catalogue import Corpus
from weaksound.corpus.files import CorpusFiles
from weaksound.corpus.stretches import labels_of, true_events, within_stretches
from weaksound.models.base import Labelled, TrainingData
from weaksound.runs.tasks.excerpts import excerpts_of, timed_labels_of
from weaksound.store.features_file import read_grid, read_hop, read_recordings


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
        """Each clip's set. A clip is a recording, or a stretch of one from `start` to `end`."""
        split = read_table(self.split_file)
        split["recording"] = pd.Index(self.corpus.recordings["path"]).get_indexer(split["path"])
        if "start" in split:
            return split
        return split.assign(start=0.0, end=self.corpus.recordings["seconds"])

    @property
    def holds_out_time(self) -> bool:
        """Whether recordings are cut into stretches."""
        return bool(self.corpus.unsure) or len(self.split) > len(self.corpus.recordings)

    @cached_property
    def tags(self) -> Array:
        """The (clips, classes) labels that were given. No verdict changes them."""
        return labels_of(self.corpus, self.split)

    @cached_property
    def units(self) -> Array:
        """An id for each clip. Like ones belong on one side of a split."""
        if self.holds_out_time and splits.holds_out_time(self.corpus):
            return np.arange(len(self.split))
        return np.asarray(splits.inseparable_units(self.corpus.recordings)[self.split["recording"]])

    @property
    def single_label(self) -> bool:
        """Whether no clip has more than one class, and none lacks its label."""
        return not self.corpus.tagged

    @property
    def learns_background(self) -> bool:
        """Whether the model learns from a folder of background, and so is a detector."""
        return self.streams and bool(self.split["set"].eq("background").any())

    def rows(self, name: str, *, to_learn: bool = False) -> Array:
        """Return the clips of one set. A tagged corpus's exemplars are in none."""
        has_background = name == "train" and to_learn and self.learns_background
        is_in_set = self.split["set"].isin([name, "background"] if has_background else [name])
        is_exemplar = self.corpus.recordings["exemplar"].to_numpy()[self.split["recording"]]
        return np.flatnonzero(is_in_set & ~is_exemplar)

    def recordings(self, rows: Array) -> pd.DataFrame:
        """Return the corpus's row for each of some clips, with the clip's start and end."""
        clips = self.split.iloc[rows].reset_index(drop=True)
        recordings = self.corpus.recordings.iloc[clips["recording"]].reset_index(drop=True)
        return recordings.join(clips[["start", "end"]])

    def true_events(self, rows: Array) -> list[Candidates | None]:
        """Return all events of each of some clips, where they are known."""
        return true_events(self.corpus, self.split.iloc[rows])

    def learned_rows(self) -> Array:
        """Return every recording that a model may have learned from."""
        return np.unique(self.split["recording"][self.split["set"] != "test"])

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
        clips = {kind: self._clips(kind, rows, lazy=self.streams) for kind in self.features}
        return {"recordings": Examination(clips, self.tags[rows])}

    def exemplars(self, kind: str) -> Clips | None:
        """Return an isolated recording of each class in turn; an empty one if it has none."""
        rows = np.flatnonzero(self.split["exemplar"] & self.tags.any(axis=1))
        if not len(rows):
            return None
        clips = self._clips(kind, rows, lazy=False)
        of_class = dict(zip(self.tags[rows].argmax(axis=1), clips, strict=True))
        none = np.zeros((0, clips.bands))
        return Clips.of(of_class.get(label, none) for label in range(len(self.corpus.classes)))

    def _clips(self, kind: str, rows: Array, *, lazy: bool) -> Clips:
        clips = self.split.iloc[rows]
        stretches = clips[["start", "end"]].to_numpy() if self.holds_out_time else None
        path = self.features[kind]
        return read_recordings(path, clips["recording"], lazy=lazy, stretches=stretches)

    def _timed(self, rows: Array, grid: Grid) -> pd.DataFrame:
        """Return the timed annotations of some clips, in seconds from each clip's first row."""
        known = within_stretches(
            self.corpus.annotations.dropna(subset="onset"), self.split.iloc[rows]
        )
        first = known["start"].map(grid.row_at) * grid.step
        return known.assign(
            onset=(known["onset"] - first).clip(lower=0),
            offset=known["offset"].clip(upper=known["end"]) - first,
            label=pd.Index(self.corpus.classes).get_indexer(known["class"]),
        )

    def _set(self, kind: str, name: str) -> tuple[Labelled, Labelled | None]:
        """Return a set's clips; and their times as excerpts, unless the model streams."""
        if not len(rows := self.rows(name, to_learn=True)):
            raise InputError(f"No recording is left for the {name} set; add recordings or groups")
        clips, labels = self._clips(kind, rows, lazy=self.streams), self.tags[rows]
        grid = read_grid(self.features[kind])
        known, hop = self._timed(rows, grid), grid.step
        if self.streams:
            timed_labels = timed_labels_of(known, clips.lengths, hop)
            return Labelled(clips, labels, self.units[rows], timed_labels), None
        heard = known[known["present"]]
        with_heard = labels.copy()
        with_heard[heard["clip"], heard["label"]] = True
        return Labelled(clips, with_heard), excerpts_of(known, Labelled(clips, labels), hop)
