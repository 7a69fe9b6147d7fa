"""From the timing network's chances to separate sounds."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from weaksound.core.candidates import runs_of
from weaksound.core.clips import Array
from weaksound.detector.timing.passages import Passage
from weaksound.detector.timing.pieces import Piece
from weaksound.detector.timing.steps import Steps


class Segmenter(NamedTuple):
    """How one class's sounds are told apart."""

    sounding: float
    """A sound lasts while its chance is above this share of the highest nearby.

    At a fixed level, a sound that the network doubts would begin late, and a sure one early.
    """
    beginning: float
    """A peak above this in the chance of an onset begins a new sound, even with no pause."""
    model_share: float
    """How much of a sound's score is the model's, which knows a rare class better."""
    least_seconds: float

    def pieces(
        self, passage: Passage, chances: Array, steps: Steps, column: int
    ) -> Iterator[Piece]:
        """Yield the sounds of a class, given the network's (frames, 2, classes) `chances`."""
        (sounds, begins), rules = chances[:, :, column].T, passage.rules
        smoothed = uniform_filter1d(sounds, rules.smoothed_frames)
        edge = self.sounding * maximum_filter1d(smoothed, rules.nearby_frames)
        if not len(runs := runs_of(smoothed > edge.clip(rules.least_chance))):
            return
        least = max(1, round(self.least_seconds / passage.hop))
        is_peak = begins == maximum_filter1d(begins, 2 * least + 1)
        onsets = np.flatnonzero(is_peak & (begins > self.beginning)).tolist()
        share = self.model_share
        scores = sounds ** (1 - share) * steps.at(passage.times, column) ** share
        totals = np.append(0, scores.cumsum(dtype=float))
        for first, last in runs[np.diff(runs)[:, 0] >= least].tolist():
            inner = [onset for onset in onsets if first + least <= onset <= last - least]
            for start, end in pairwise([first, *inner, last]):
                yield Piece(start, end, column, (totals[end] - totals[start]) / (end - start))
