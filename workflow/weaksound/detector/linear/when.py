"""The head that gives events. It learns from single rows, under a heavy penalty.

The head that ranks recordings misses the weaker of two sounds at once, and leans on small
differences that a new background upsets. This one also learns from mixed pairs of rows, and from
the odd sounds of unheard audio.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from weaksound.core.candidates import runs_of
from weaksound.core.clips import Array
from weaksound.detector import tuning
from weaksound.detector.linear.regression import regress_on_rows
from weaksound.detector.linear.spooled_clips import Clip, SpooledClips
from weaksound.features.projection import squared_lengths

_NO_FOLD = -1


class Unheard(NamedTuple):
    """A stretch of audio that has no label."""

    vectors: Array
    chances: Array
    """(rows, classes), by the head that ranks recordings."""


class _Drawn(NamedTuple):
    """Rows to learn from. A fixed number are drawn, so that a fit's cost is bounded."""

    vectors: Array
    positive: Array
    negative: Array
    folds: Array
    """(rows, 2): those of the one or two recordings that each comes from."""


def row_targets(clip: Clip, chances: Array, tag_chance: float) -> Array:
    """Return the chance that each row holds each class, by its held-out chance and the labels."""
    best = chances.max(axis=0)
    # A tag says that the best row holds the class, and no tag makes every row less likely to.
    untagged = (1 - tag_chance) / (1 - tag_chance * best + 1e-9)
    targets = (chances * np.where(clip.tags, 1 / best.clip(1e-4), untagged)).clip(0, 1)
    # An annotator marks all events of a class, and a listener's verdict is about one of them.
    targets[:, [timed.label for timed in clip.timed_labels if not timed.reviewed]] = 0
    for timed in clip.timed_labels:
        targets[timed.start : timed.end, timed.label] = timed.present
    return np.asarray(targets, np.float16)


def fit_when(
    clips: SpooledClips,
    targets: Sequence[Array],
    unheard: Sequence[Unheard],
    rng: np.random.Generator,
) -> list[Array]:
    """Return each fold's weights, given each clip's `row_targets`."""
    drawn = _Sampler(clips, targets, rng).draw()
    if unheard:
        drawn.append(_from_unheard(unheard, rng))
    vectors, positive, negative, folds = map(np.concatenate, zip(*drawn, strict=True))
    fits = []
    for fold in range(tuning.FOLDS):
        seen = (folds != fold).all(axis=1)
        for_class = positive[seen] * tuning.POSITIVE_WEIGHT / positive[seen].sum(axis=0).clip(1e-3)
        against = negative[seen] / seen.mean()
        fits.append(regress_on_rows(vectors[seen], for_class, against, tuning.ROW_PENALTY))
    return fits


class _Sampler:
    def __init__(
        self, clips: SpooledClips, targets: Sequence[Array], rng: np.random.Generator
    ) -> None:
        self._clips, self._targets, self._rng = clips, np.concatenate(targets), rng
        backgrounds, oddness, is_denied = [], [], []
        for (clip, vectors), chances in zip(clips, targets, strict=True):
            backgrounds.append(np.median(vectors, axis=0))
            oddness.append(_oddness(vectors - backgrounds[-1], chances))
            is_denied.append(denied := np.zeros(len(vectors), bool))
            for timed in clip.timed_labels:
                denied[timed.start : timed.end] |= not timed.present
        self._backgrounds, self._oddness = np.stack(backgrounds), np.concatenate(oddness)
        # Rows that a listener denied are mistakes to learn from, so they count as the oddest.
        self._oddness[np.concatenate(is_denied)] += self._oddness.max()

    def draw(self) -> list[_Drawn]:
        """Return any rows, odd ones, those of the classes, and mixed pairs of those."""
        count = max(tuning.DRAWN_ROWS, tuning.DRAWN_ROWS_PER_CLASS * self._targets.shape[1])
        of_classes = self._evenly_by_class()
        return [
            self._singles(np.ones(len(of_classes)), tuning.DRAWN_ROWS, tuning.PLAIN_WEIGHT),
            self._singles(self._oddness, tuning.DRAWN_ROWS, tuning.ODD_WEIGHT),
            self._singles(of_classes, count, tuning.CLASS_WEIGHT),
            self._pairs(of_classes, count),
        ]

    def _evenly_by_class(self) -> Array:
        """Return a weight per row, so that each class weighs 1, which its sounds share evenly."""
        weights = np.zeros(len(self._targets))
        for column in self._targets.T:
            runs = runs_of(column > 0.5)
            for start, end in runs:
                weights[start:end] += 1 / (len(runs) * (end - start))
        return weights

    def _singles(self, chances: Array, count: int, weight: float) -> _Drawn:
        rows = _rows(chances, count, self._rng)
        return self._weighed(self._clips.take(rows), rows, rows, weight)

    def _pairs(self, chances: Array, count: int) -> _Drawn:
        """Add two rows' departures from their backgrounds, over the first one's background.

        Features are logarithmic, so two sounds stand out about as far as the stronger one does.
        """
        pairs = _rows(chances, 2 * count, self._rng).reshape(2, count)
        backgrounds = self._backgrounds[self._clips.clip_of_row[pairs]]
        sounds = np.stack([self._clips.take(rows) for rows in pairs]) - backgrounds
        gains = self._rng.uniform(tuning.WEAKEST_MIXED, 1, (2, count, 1)).astype(np.float32)
        mixed = (gains * sounds).sum(axis=0)
        scales = np.sqrt(squared_lengths(sounds).max(axis=0) / (squared_lengths(mixed) + 1e-12))
        return self._weighed(
            backgrounds[0] + mixed * scales[:, None], pairs[0], pairs[1], tuning.PAIR_WEIGHT
        )

    def _weighed(self, vectors: Array, first: Array, second: Array, weight: float) -> _Drawn:
        targets = np.maximum(self._targets[first], self._targets[second]).astype(np.float32)
        folds, each = self._clips.fold_of_row[np.column_stack([first, second])], weight / len(first)
        return _Drawn(vectors, each * targets, each * (1 - targets), folds)


def _from_unheard(unheard: Sequence[Unheard], rng: np.random.Generator) -> _Drawn:
    """Its odd rows count against a class as far as they are unlikely to hold it, and for none."""
    oddness = [
        _oddness(vectors - np.median(vectors, axis=0), chances) for vectors, chances in unheard
    ]
    rows = _rows(np.concatenate(oddness), tuning.DRAWN_ROWS, rng)
    vectors, chances = (np.concatenate(field)[rows] for field in zip(*unheard, strict=True))
    negative = tuning.UNHEARD_WEIGHT / len(rows) * (1 - chances)
    return _Drawn(vectors, np.zeros_like(negative), negative, np.full((len(rows), 2), _NO_FOLD))


def _oddness(departures: Array, chances: Array) -> Array:
    """Return how odd each row is, unless it is a class's: these gusts and clicks mislead."""
    return np.asarray((squared_lengths(departures) * (1 - chances.max(axis=1))) ** 2)


def _rows(chances: Array, count: int, rng: np.random.Generator) -> Array:
    chances = chances.astype(float) + 1e-12
    return rng.choice(len(chances), count, p=chances / chances.sum())
