"""Times without timed labels: where, near a model's detection, the class's own bands stand out.

A class's profile says in which bands it rises above the background more than other sounds do.
"""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from weaksound.core.candidates import runs_of
from weaksound.core.clips import Array
from weaksound.detector.timing.passages import BANDS, Passage
from weaksound.detector.timing.pieces import Piece
from weaksound.detector.timing.steps import Steps


def excess_of(passage: Passage) -> Array:
    """Return how far each of the (frames, bands) stands above the background."""
    levels = uniform_filter1d(passage.levels, passage.rules.smoothed_bands, axis=1)
    heard = levels if passage.is_gap is None or passage.is_gap.all() else levels[~passage.is_gap]
    # Every fourth frame gives the same median, and they overlap that much.
    return np.asarray(np.maximum(levels - np.median(heard[::4], axis=0) - passage.rules.flutter, 0))


class Profiles:
    """Adds up the excess where each class is heard, and everywhere."""

    def __init__(self, classes: int) -> None:
        # The last row is that of all frames.
        self._sums, self._counts = np.zeros((classes + 1, BANDS)), np.zeros((classes + 1, 1))

    def add(self, passage: Passage, is_heard: Array) -> None:
        """Take in a passage's core, given (frames, classes) marks."""
        marks = np.column_stack([is_heard, np.ones(len(is_heard))])[passage.core]
        self._sums += marks.T @ excess_of(passage)[passage.core]
        self._counts += marks.sum(axis=0)[:, None]

    def weights(self) -> Array:
        """Return (classes, bands) weights that sum to 1. A class that was never heard is flat."""
        means = self._sums / self._counts.clip(1)
        # Squared, so that the bands that it shares with other sounds count for little.
        weights = (means[:-1] - means[-1]).clip(0) ** 2 + 1e-12
        return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def sharpened(
    passage: Passage, steps: Steps, profiles: Array, floors: dict[int, float]
) -> Iterator[Piece]:
    """Yield the sounds of each class in `floors`, near the steps that reach its floor."""
    times, excess, rules = passage.times, excess_of(passage), passage.rules
    smoothing, nearby = (
        round(seconds / passage.hop) | 1
        for seconds in (rules.smoothed_seconds, rules.nearby_seconds)
    )
    for column, floor in floors.items():
        scores = steps.at(times, column, rules.reach_seconds)
        strength = uniform_filter1d(excess @ profiles[column], smoothing) * (scores >= floor)
        peaks = maximum_filter1d(strength, nearby)
        for start, end in runs_of(scores >= floor):
            peaks[start:end] = peaks[start:end].clip(rules.share_of_run * strength[start:end].max())
        sounds = np.where(
            peaks >= rules.least_peak * np.linalg.norm(profiles[column]),
            strength > rules.share_of_peak * peaks,
            steps.at(times, column) >= floor,
        )
        for start, end in runs_of(sounds):
            if (end - start) * passage.hop > rules.least_seconds - passage.hop / 2:
                yield Piece(start, end, column, float(scores[start:end].max()))
