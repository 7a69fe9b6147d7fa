"""A recording's true events beside what a model made of it, in the form that measures take."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from weaksound.core.candidates import Candidates
from weaksound.core.clips import Array
from weaksound.core.grid import Grid

_APART_SECONDS = 1e-4
"""Sounds that touch are drawn this far apart, so that they stay two."""


class Heard(NamedTuple):
    """A recording, or a stretch of one. Its times begin at 0."""

    truth: Candidates
    found: Candidates
    """The events that ``predict --events`` prints."""
    steps: Array
    """(steps, classes) scores, for the measures that try every threshold."""
    edges: Array
    """When each step begins, and when the last one ends."""
    seconds: float

    @classmethod
    def of(
        cls,
        truth: Candidates,
        found: Candidates,
        steps: tuple[Array, Grid, float, float],
        faint: Candidates | None,
        gaps: Array,
    ) -> "Heard":
        """Gather it from the scores, grid, start and end of a stretch.

        A model with timing is judged by its `faint` candidates, and any other by its steps.
        """
        scores, grid, start, end = steps
        if faint is None:
            edges = grid.onsets(np.arange(len(scores) + 1))
        else:
            scores, edges = _as_steps(faint, gaps, start, end)
        truth, found = (
            events._replace(onsets=events.onsets - start, offsets=events.offsets - start)
            for events in (truth, found)
        )
        return cls(truth, found, scores, edges - start, end - start)


def _as_steps(sounds: Candidates, gaps: Array, start: float, end: float) -> tuple[Array, Array]:
    """Return scores that change only where a sound begins or ends, and those times."""
    sounds = sounds.take(sounds.offsets - sounds.onsets > _APART_SECONDS)
    sounds = sounds._replace(offsets=sounds.offsets - _APART_SECONDS)
    edges = np.unique([start, *sounds.onsets, *sounds.offsets, end])
    scores = np.zeros((len(edges) - 1, len(gaps)), np.float32)
    for column in np.unique(sounds.columns):
        of_class, pause_from, earlier = sounds.take(sounds.columns == column), 0, 0.0
        firsts, lasts = np.searchsorted(edges, of_class[:2])
        for first, last, score in zip(firsts, lasts, of_class.scores, strict=True):
            # A short pause is bridged at every threshold that both of its sounds reach.
            if edges[first] - edges[pause_from] < gaps[column]:
                scores[pause_from:first, column] = min(earlier, score)
            scores[first:last, column] = np.maximum(scores[first:last, column], score)
            pause_from, earlier = last, score
    return scores, edges


def without_unsure(file: Heard, unsure: Candidates) -> Heard:
    """Drop what a model found where its class is neither present nor absent."""
    if not len(unsure.columns):
        return file
    found, steps = file.found, file.steps.copy()
    step_spans = np.column_stack([file.edges[:-1], file.edges[1:]])
    for column in np.unique(unsure.columns):
        open_spans, true_spans = unsure.spans_of(column), file.truth.spans_of(column)
        is_open = _overlap(step_spans, open_spans) & ~_overlap(step_spans, true_spans)
        steps[is_open, column] = file.steps.min(initial=0)
        spans = np.column_stack([found.onsets, found.offsets])
        is_open = _overlap(spans, open_spans) & ~_overlap(spans, true_spans)
        found = found.take(~is_open | (found.columns != column))
    return file._replace(found=found, steps=steps)


def _overlap(spans: Array, others: Array) -> Array:
    """Return which of the (spans, 2) onsets and offsets share time with any of the `others`."""
    onsets, offsets = np.sort(others, axis=0).T
    begun = np.searchsorted(onsets, spans[:, 1])
    return np.asarray(begun > np.searchsorted(offsets, spans[:, 0], "right"))


def with_truth_moved(files: Sequence[Heard], classes: int) -> list[Heard]:
    """Move each class's true events round the files, end to end, by a random part of their time."""
    starts = np.cumsum([0, *(file.seconds for file in files)])
    shifts = starts[-1] * np.random.default_rng(0).uniform(0.25, 0.75, classes)
    moved: list[list[list[float]]] = [[] for _ in files]
    for start, file in zip(starts, files, strict=False):
        for onset, offset, column, score in zip(*file.truth, strict=True):
            at = (start + onset + shifts[column]) % starts[-1]
            number = np.searchsorted(starts, at, "right") - 1
            # It keeps its length as far as its new file has room.
            seconds = min(offset - onset, files[number].seconds)
            onset = min(at - starts[number], files[number].seconds - seconds)
            moved[number].append([onset, onset + seconds, column, score])
    return [
        file._replace(truth=Candidates.of(events))
        for file, events in zip(files, moved, strict=True)
    ]
