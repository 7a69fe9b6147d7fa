"""What the suite asks of a detector, so that it can measure releases on the same data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from field_sounds import Array
from suite.recordings import Event, Recording

STEP_SECONDS = 0.32


class Clip(NamedTuple):
    """A recording, with its vectors on the axes of the model that will read it."""

    recording: Recording
    seconds: float
    rate: int
    vectors: Array


class Answer(NamedTuple):
    """Whether a class is heard at a moment of a clip of the archive."""

    clip: int
    label: str
    seconds: float
    present: bool


@dataclass(frozen=True)
class Lesson:
    """All that a model may learn from. The clips have events only if their times may be used."""

    classes: list[str]
    clips: Sequence[Clip]
    seed: int
    is_timed: bool = False
    single_label: bool = False
    whole_recordings: bool = True
    exemplars: Sequence[Clip] = ()
    archive: Sequence[Clip] = ()

    @property
    def tags(self) -> Array:
        """(clips, classes)."""
        return tags_of(self.clips, self.classes)

    @property
    def groups(self) -> Array:
        """A number for each clip's group."""
        return np.unique([clip.recording.group for clip in self.clips], return_inverse=True)[1]

    @property
    def timed_labels(self) -> pd.DataFrame:
        """The clips' events, as the library's table of what is known."""
        rows = [
            (number, onset, offset, label, True, False)
            for number, clip in enumerate(self.clips)
            for onset, offset, label, _ in self.truth_of(clip)
        ]
        return pd.DataFrame(
            rows, columns=["clip", "onset", "offset", "label", "present", "reviewed"]
        )

    def truth_of(self, clip: Clip) -> list[tuple[float, float, int, int]]:
        """Return a clip's events as rows of the library's candidates."""
        return [
            (onset, offset, self.classes.index(label), 1)
            for onset, offset, label in clip.recording.events
        ]


class Scored(NamedTuple):
    """What a model says of one clip."""

    presence: Array
    shares: Array
    steps: Array


class Model(Protocol):
    """A trained detector."""

    @property
    def ceilings(self) -> Array | float:
        """The highest score that each class may have."""

    def score(self, clip: Clip) -> Scored:
        """Score a clip."""

    def events(self, clip: Clip, scored: Scored, gap: float | None = None) -> list[Event]:
        """Return its events, at the model's own thresholds."""


class Subject(Protocol):
    """One version of the library. Without `timing`, events have the times of their steps."""

    def extractor(self, kind: str, rate: int) -> Callable[[Array], Array]:
        """Return what turns samples into rows of features."""

    def axes(self, features: Sequence[Array]) -> Callable[[Array], Array]:
        """Return what turns rows like these into vectors."""

    def train(self, lesson: Lesson, *, timing: bool) -> Model:
        """Learn from labels."""

    def answered(self, model: Model, lesson: Lesson, answers: Sequence[Answer]) -> Model:
        """Return a trained model once it has also learned from answers on the archive."""

    def search(self, lesson: Lesson, answers: Sequence[Answer], *, timing: bool) -> Model:
        """Learn from exemplars, the archive and answers alone."""

    def worth_of(self, logits: Array, yeses: Array) -> Array:
        """Return what each step is worth as a question."""

    def in_turn(self, *hits: Array, count: int) -> list[int]:
        """Order hits, given their worth, labels, recordings, seconds and vectors."""


def tags_of(clips: Sequence[Clip], classes: Sequence[str]) -> Array:
    """Return which of the (clips, classes) are tagged."""
    return np.array([[name in clip.recording.tags for name in classes] for clip in clips], bool)
