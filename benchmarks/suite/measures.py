"""How the suite compares what a model finds with the truth. It shares no code with the library."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from sklearn.metrics import average_precision_score

from field_sounds import Array
from suite.recordings import Event
from suite.subject import Clip, Model, tags_of


def clip_map(
    clips: Sequence[Clip], presence: Array, classes: list[str], among: Sequence[str] = ()
) -> float:
    """Return the mean average precision of the classes that occur, or of those `among` them."""
    tags = tags_of(clips, classes)
    counted = [
        column
        for column, name in enumerate(classes)
        if tags[:, column].any() and name in (among or classes)
    ]
    return float(
        np.mean(
            [average_precision_score(tags[:, column], presence[:, column]) for column in counted]
        )
    )


class Found(NamedTuple):
    """A model's scores and events for some clips."""

    clips: Sequence[Clip]
    presence: Array
    events: list[list[Event]]

    @classmethod
    def by(cls, model: Model, clips: Sequence[Clip], gap: float | None = None) -> "Found":
        """Run the model."""
        scored = [model.score(clip) for clip in clips]
        events = [model.events(*pair, gap) for pair in zip(clips, scored, strict=True)]
        return cls(clips, np.stack([each.presence for each in scored]), events)

    def recall(self, *, any_label: bool = False) -> float:
        """Return the share of true events that a detection of their class overlaps."""
        return _share(
            [
                _overlaps(event, found, any_label)
                for truth, found in self._pairs()
                for event in truth
            ]
        )

    def precision(self) -> float:
        """Return the share of detections that overlap a true event of their class."""
        return _share(self._are_right())

    def overlap_f1(self) -> float:
        """Return the harmonic mean of those two."""
        recall, precision = self.recall(), self.precision()
        return 2 * recall * precision / max(recall + precision, 1e-9)

    def false_per_hour(self) -> float:
        """Return the detections an hour that overlap no true event of their class."""
        return 3600 * self._are_right().count(False) / sum(clip.seconds for clip in self.clips)

    def tags_found(self) -> float:
        """Return the share of the clips' classes of which some event is overlapped."""
        return _share(
            [
                any(_overlaps(event, found) for event in truth if event.label == label)
                for truth, found in self._pairs()
                for label in {event.label for event in truth}
            ]
        )

    def clip_f1(self) -> float:
        """Return the F1 of the classes that have an event in each clip, against its tags."""
        true = {
            (number, tag) for number, clip in enumerate(self.clips) for tag in clip.recording.tags
        }
        found = {
            (number, event.label) for number, events in enumerate(self.events) for event in events
        }
        return 2 * len(true & found) / (len(true) + len(found))

    def event_f1(self, collar: float, *, onsets_only: bool = False) -> float:
        """Match events one to one, as sed_eval does."""
        hits = sum(_matches(truth, found, collar, onsets_only) for truth, found in self._pairs())
        return 2 * hits / sum(len(truth) + len(found) for truth, found in self._pairs())

    def f1_in_seconds(self, label: str) -> float:
        """Return the F1 of the tenths of a second that a class covers."""
        true, found = (
            {
                (number, tenth)
                for number, events in enumerate(side)
                for event in events
                if event.label == label
                for tenth in range(round(10 * event.onset), round(10 * event.offset))
            }
            for side in zip(*self._pairs(), strict=True)
        )
        return 2 * len(true & found) / (len(true) + len(found))

    def _pairs(self) -> list[tuple[Sequence[Event], Sequence[Event]]]:
        return [
            (clip.recording.events, found)
            for clip, found in zip(self.clips, self.events, strict=True)
        ]

    def _are_right(self) -> list[bool]:
        return [_overlaps(event, truth) for truth, found in self._pairs() for event in found]


def _overlaps(event: Event, others: Sequence[Event], any_label: bool = False) -> bool:
    return any(
        (any_label or label == event.label) and onset < event.offset and event.onset < offset
        for onset, offset, label in others
    )


def _share(marks: Sequence[bool]) -> float:
    return sum(marks) / max(len(marks), 1)


def _matches(
    truth: Sequence[Event], found: Sequence[Event], collar: float, onsets_only: bool
) -> int:
    if not truth or not found:
        return 0
    true_onsets, true_offsets, true_labels = (
        np.array(column)[:, None] for column in zip(*truth, strict=True)
    )
    onsets, offsets, labels = map(np.array, zip(*found, strict=True))
    agree = (true_labels == labels) & (abs(true_onsets - onsets) <= collar)
    if not onsets_only:
        agree &= abs(true_offsets - offsets) <= np.maximum(collar, (true_offsets - true_onsets) / 2)
    return int((maximum_bipartite_matching(csr_array(agree)) >= 0).sum())
