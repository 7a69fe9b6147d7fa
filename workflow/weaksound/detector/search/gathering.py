"""What a search learns from: the sounds that were judged, and a sample of all the audio."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from weaksound.core.clips import Array
from weaksound.core.errors import InputError
from weaksound.core.grid import Grid
from weaksound.detector import tuning
from weaksound.detector.search.evidence import Background
from weaksound.detector.search.lesson import Lesson, rows_between
from weaksound.labels.label import VERDICT_SECONDS, Label
from weaksound.store.recording import OpenRecording

_BACKGROUND_ROWS, _STRETCH_ROWS = 20_000, 24


class Gathered:
    """The `lessons` by class, and a background that is drawn evenly from `count` recordings."""

    def __init__(self, lessons: list[Lesson], sampled: Iterable[OpenRecording], count: int) -> None:
        self.lessons: dict[str, list[Lesson]] = defaultdict(list)
        about = defaultdict(list)
        for lesson in lessons:
            self.lessons[lesson.taught.label.name].append(lesson)
            about[lesson.taught.recording.id].append(lesson.taught.label)
        self._stretches: list[Array] = []
        self._heard: dict[str, list[int]] = defaultdict(list)
        self._rows, self._hop = 0, 0.0
        stretches = max(1, _BACKGROUND_ROWS // (_STRETCH_ROWS * max(count, 1)))
        for recording in sampled:
            self._sample(recording, stretches, about[recording.facts.id])

    def background(self) -> Background:
        """Return the sample."""
        if not self._rows:
            raise InputError("There is nothing to search: every recording is silent or unreadable")
        return Background(np.concatenate(self._stretches), self._hop)

    def is_unheard(self, name: str) -> Array:
        """Return which rows of the background no answer on a class is about."""
        return np.isin(np.arange(self._rows), self._heard[name], invert=True)

    def _sample(self, recording: OpenRecording, count: int, answers: list[Label]) -> None:
        length, grid = len(recording.vectors), recording.grid
        if count * _STRETCH_ROWS >= length:
            stretches = [slice(0, length)]
        else:
            starts = (np.arange(count) + 0.5) * length / count - _STRETCH_ROWS / 2
            stretches = [slice(start, start + _STRETCH_ROWS) for start in starts.astype(int)]
        vectors = np.concatenate([recording.vectors[rows] for rows in stretches], dtype=np.float32)
        is_sound = vectors.any(axis=1)
        numbers = np.concatenate([np.arange(rows.start, rows.stop) for rows in stretches])[is_sound]
        for label in answers:
            rows = rows_between(*reach_of(label._replace(present=True), grid), grid, range(length))
            is_heard = (numbers >= rows.start) & (numbers < rows.stop)
            self._heard[label.name] += (self._rows + np.flatnonzero(is_heard)).tolist()
        self._stretches.append(vectors[is_sound])
        self._rows, self._hop = self._rows + len(numbers), grid.step


def reach_of(label: Label, grid: Grid) -> tuple[float, float]:
    """Return from when and to when an answer is learned from."""
    # A sound may reach beyond the box that it was heard in, but a no holds only within the box.
    if label.has_edges:
        margin = grid.step / 2
    else:
        margin = tuning.SOUND_SECONDS / 2 if label.present else VERDICT_SECONDS
    return label.onset - margin, label.offset + margin
