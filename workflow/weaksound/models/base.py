"""What a model is given, and what it must offer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np

from weaksound.core.clips import Array, Clips, Rows
from weaksound.core.scores import Scores
from weaksound.core.scores import shares as shares
from weaksound.core.section import Section
from weaksound.features.projection import Projection

SettingsT = TypeVar("SettingsT", bound=Section)
Curve: TypeAlias = list[dict[str, float]]
"""Rows of a training curve: ``step``, ``train_loss`` and, if measured, ``validation_loss``."""


def spread_rows(total: int, count: int) -> Array:
    """Return at most `count` of `total` rows, evenly spread."""
    return np.linspace(0, total - 1, min(count, total)).astype(int)


class TimedLabel(NamedTuple):
    """The class `label` is `present`, or absent, in the rows `start` to `end` of one clip."""

    clip: int
    label: int
    start: int
    end: int
    present: bool
    reviewed: bool
    """Whether a listener judged this one class here. The clip's tags then leave it out."""


@dataclass(frozen=True)
class Labelled:
    """Clips, and a boolean (clips, classes) matrix of their tags."""

    clips: Clips
    labels: Array
    groups: Array | None = None
    """For a model that `streams`: an id for each clip. Like ones belong on one side of a split."""
    timed_labels: tuple[TimedLabel, ...] = ()
    """For a model that `streams`: the times that the user gave."""

    @classmethod
    def join(cls, *given: "Labelled | None") -> "Labelled":
        """Put sets end to end."""
        sets = [labelled for labelled in given if labelled is not None]
        if len(sets) == 1:
            return sets[0]
        clips = Clips.of(clip for labelled in sets for clip in labelled.clips)
        return cls(clips, np.concatenate([labelled.labels for labelled in sets]))

    def head(self, count: int) -> "Labelled":
        """Return a view of the first `count` clips."""
        return Labelled(self.clips.head(count), self.labels[:count])

    def sample(self, count: int) -> "Labelled":
        """Return at most `count` clips, evenly spread, since a set may be sorted by class."""
        rows = spread_rows(len(self.labels), count)
        return Labelled(self.clips.take(rows), self.labels[rows])


@dataclass(frozen=True)
class TrainingData:
    """All that a model may learn from."""

    train: Labelled
    validation: Labelled
    exemplars: Clips | None = None
    """One isolated recording of each class, in the order of the classes.

    Only a `ProjectingModel` is given empty ones, for the classes that have none.
    """
    single_label: bool = False
    """Whether every clip has exactly one class, and is known to have no other."""
    refit: bool = False
    """Whether the last fit, once all choices are made, takes in the validation clips too."""
    with_validation: Labelled | None = None
    """Excerpts of the validation clips, which only such a last fit may see."""
    hop_seconds: float = 0.01
    """From one row of a clip to the next."""
    whole_recordings: bool = False
    """Whether the clips are a corpus's recordings, and not segments that were mixed from them."""
    projection: Projection | None = None
    """For a `ProjectingModel`: axes to keep, so that it can score vectors that are stored."""
    unlabelled: Clips | None = None
    """For a model that asks: training clips of which no label is known, present or absent."""
    unheard: tuple[Array, ...] = ()
    """Stretches of an archive that has no labels, as vectors on those axes."""

    @property
    def classes(self) -> int:
        """The number of classes."""
        return int(self.train.labels.shape[1])

    def for_last_fit(self) -> Labelled:
        """Return the clips that the finished model learns from; see `refit`."""
        if not self.refit:
            return self.train
        return Labelled.join(self.train, self.validation, self.with_validation)


class Model(ABC, Generic[SettingsT]):
    """A classifier whose whole state is `settings` and the arrays in `weights`."""

    calibrated: ClassVar[bool] = False
    """Whether its scores are probabilities, and `fit` sets `held_out`."""
    held_out: list[Array]
    """Cross-validated steps of each training clip, and with `refit` of the validation ones."""

    def __init__(self, settings: SettingsT, device: str = "cpu") -> None:
        self.settings = settings
        self.device = device
        self.weights: dict[str, Array] = {}

    @abstractmethod
    def fit(self, data: TrainingData, seed: int) -> Curve:
        """Fill `weights`, drawing all randomness from `seed`."""

    @abstractmethod
    def tag(self, clips: Clips) -> Array:
        """Return (clips, classes) scores from 0 to 1 that each class is present."""

    def classify(self, clips: Clips) -> Array:
        """Return (clips, classes) shares that sum to 1, for clips known to hold one class."""
        return shares(self.tag(clips))

    def score(self, clips: Clips) -> Scores:
        """Return all that the model says about the clips. This is what the pipeline calls."""
        presence = self.tag(clips)
        has_own_rule = type(self).classify is not Model.classify
        return Scores(presence, self.classify(clips) if has_own_rule else shares(presence))


class FrameModel(Model[SettingsT]):
    """A model that also says when each class is heard."""

    @abstractmethod
    def score_frames(self, clip: Array) -> Array:
        """Return (time, classes) scores, one row per row of `clip`, on the scale of `tag`."""

    def score(self, clips: Clips) -> Scores:
        """Return the clips' scores, and those of their frames."""
        return replace(super().score(clips), steps=Clips.of(map(self.score_frames, clips)))


class OnePassModel(Model[SettingsT]):
    """A model that gets all of its scores from one pass over a clip."""

    @abstractmethod
    def score(self, clips: Clips) -> Scores:
        """Return all that the model says about the clips."""

    def tag(self, clips: Clips) -> Array:
        """Return the presence scores."""
        return self.score(clips).presence

    def classify(self, clips: Clips) -> Array:
        """Return the shares."""
        return self.score(clips).shares


class OnePassFrameModel(OnePassModel[SettingsT], FrameModel[SettingsT]):
    """A model whose one pass gives times too."""

    def score_frames(self, clip: Array) -> Array:
        """Return the scores of the step that each row of `clip` lies in."""
        scores = self.score(Clips.of([clip]))
        assert scores.steps is not None
        return scores.steps.frames.repeat(scores.stride, axis=0)[: len(clip)]


class ProjectingModel(OnePassFrameModel[SettingsT]):
    """A model that first projects each row on axes that depend on no label."""

    @property
    @abstractmethod
    def projection(self) -> Projection:
        """What turns its features into vectors."""

    @abstractmethod
    def score_vectors(self, vectors: Rows) -> Scores:
        """Return the scores of one clip, reading only a piece of its vectors at a time."""
