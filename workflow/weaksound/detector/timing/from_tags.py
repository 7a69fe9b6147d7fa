"""Timing from tags alone: each class's profile, threshold and gap."""

from collections.abc import Sequence

import numpy as np

from weaksound.core.clips import Array
from weaksound.detector.timing.examples import Example, passages_of
from weaksound.detector.timing.passages import Passage, Spectrogram
from weaksound.detector.timing.sharpening import Profiles, sharpened

_EXAMPLES_PER_CLASS = 12
"""The profiles come from each class's surest examples, so that their cost is bounded."""
_SHARE_OF_BEST = 0.8
_LEAST_GAP, _MOST_GAP, _GAP_PER_DURATION = 0.2, 1, 2
"""A pause ends an event if it is this long, compared with the class's usual sound."""


def fit_sharpening(examples: Sequence[Example], spectrogram: Spectrogram) -> tuple[Array, Array]:
    """Return the (classes, bands) profiles, and each class's gap."""
    heard = list(_surest_passages(examples, spectrogram))
    classes = len(examples[0].tags)
    profiles = Profiles(classes)
    for example, passage in heard:
        profiles.add(passage, _is_heard(example, passage))
    weights, durations = profiles.weights(), [list[float]() for _ in range(classes)]
    for example, passage in heard:
        floors = {
            column: _floors(example)[column] for column in np.flatnonzero(example.tags).tolist()
        }
        for start, end, column, _ in sharpened(passage, example.steps, weights, floors):
            durations[column].append((end - start) * passage.hop)
    # Weighted by duration, so that the crumbs around a long sound do not decide.
    usual = np.array([np.square(lengths).sum() / max(sum(lengths), 1e-9) for lengths in durations])
    return weights, (_GAP_PER_DURATION * usual).clip(_LEAST_GAP, _MOST_GAP).round(2)


def _surest_passages(
    examples: Sequence[Example], spectrogram: Spectrogram
) -> list[tuple[Example, Passage]]:
    """Return, for each class, the passages around the peaks of its best tagged examples."""
    peaks = np.array([example.steps.scores.max(axis=0) * example.tags for example in examples])
    is_chosen = (-peaks).argsort(axis=0, kind="stable").argsort(axis=0) < _EXAMPLES_PER_CLASS
    times = {}
    for example, chosen in zip(examples, is_chosen & (peaks > 0), strict=True):
        best = example.steps.grid.centres(example.steps.scores[:, chosen].argmax(axis=0))
        times[id(example)] = best.clip(example.steps.start, example.steps.end - 1e-3)

    def holds_a_peak(example: Example, start: float, end: float) -> bool:
        return bool(((times[id(example)] >= start) & (times[id(example)] < end)).any())

    chosen = [example for example in examples if len(times[id(example)])]
    return list(passages_of(chosen, spectrogram, holds_a_peak))


def _floors(example: Example) -> Array:
    """Return what a tagged class's steps must reach: likelier than not, or else near their best."""
    return np.asarray(np.minimum(0.5, _SHARE_OF_BEST * example.steps.scores.max(axis=0)))


def _is_heard(example: Example, passage: Passage) -> Array:
    """Return (frames, classes) marks: of the true events, or else of the tags' best steps."""
    times, columns = passage.times, np.arange(len(example.tags))
    if example.truth is None:
        return np.asarray((example.steps.at(times, columns) >= _floors(example)) & example.tags)
    marks = np.zeros((len(times), len(columns)), bool)
    starts, ends = np.searchsorted(times, example.truth[:2])
    for start, end, column in zip(starts, ends, example.truth.columns, strict=True):
        marks[start:end, column] = True
    return marks
