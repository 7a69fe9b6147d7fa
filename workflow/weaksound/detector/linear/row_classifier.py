"""A second classifier, which learns from the rows in which the first one found each class.

The first is trained on whole instances, with classes that compete. So it misses the weaker of two
sounds at once, and it leans on small differences that a new background upsets. This one has a heavy
penalty, no competition, and also learns from mixed pairs of rows.
"""

from collections.abc import Sequence

import numpy as np

from weaksound.core.candidates import runs_of
from weaksound.core.clips import Array
from weaksound.detector.linear import tuning
from weaksound.detector.linear.logistic import fit_logistic
from weaksound.detector.linear.spooled_clips import Clip, SpooledClips
from weaksound.features.projection import squared_lengths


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


def fit_row_classifiers(
    clips: SpooledClips, targets: Sequence[Array], rng: np.random.Generator
) -> list[Array]:
    """Return each fold's weights, given each clip's `row_targets`."""
    backgrounds, oddness, is_denied = [], [], []
    for (clip, vectors), own in zip(clips, targets, strict=True):
        backgrounds.append(np.median(vectors, axis=0))
        # The classes' own rows are drawn apart. These are the gusts and clicks that mislead.
        oddness.append((squared_lengths(vectors - backgrounds[-1]) * (1 - own.max(axis=1))) ** 2)
        is_denied.append(denied := np.zeros(len(vectors)))
        for timed in clip.timed_labels:
            denied[timed.start : timed.end] += not timed.present
    sampler = _Sampler(clips, np.concatenate(targets), np.stack(backgrounds), rng)
    odd, denied = np.concatenate(oddness), np.concatenate(is_denied)
    # Rows that a listener denied are mistakes to learn from, so each counts as a very odd one.
    odd += denied * tuning.DENIED_ODDNESS * odd.max()

    fits = []
    for fold in range(tuning.FOLDS):
        vectors, chances, weights = sampler.draw(clips.fold_of_row != fold, odd)
        positive = weights * chances
        positive *= tuning.POSITIVE_WEIGHT / positive.sum(axis=0).clip(1e-3)
        fits.append(fit_logistic(vectors, positive, weights * (1 - chances), tuning.ROW_PENALTY))
    return fits


class _Sampler:
    """Draws a fixed number of rows, so that the cost of a fit does not grow with the corpus."""

    def __init__(
        self, clips: SpooledClips, targets: Array, backgrounds: Array, rng: np.random.Generator
    ) -> None:
        self._clips, self._targets, self._backgrounds, self._rng = clips, targets, backgrounds, rng

    def draw(self, is_usable: Array, oddness: Array) -> tuple[Array, Array, Array]:
        """Return vectors, their (rows, classes) targets, and their (rows, 1) weights."""
        plain = tuning.DRAWN_ROWS
        count = max(plain, tuning.DRAWN_ROWS_PER_CLASS * self._targets.shape[1])
        of_classes = self._evenly_by_class(is_usable)
        singles = [
            self._rows(is_usable, 1, plain),
            self._rows(is_usable, oddness, plain),
            self._rows(is_usable, of_classes, count),
        ]
        rows = np.concatenate(singles)
        first, second = (self._rows(is_usable, of_classes, count) for _ in range(2))
        vectors = np.vstack([self._clips.take(rows), self._mixed(first, second)])
        both = np.maximum(self._targets[first], self._targets[second])
        counts = np.array([plain, plain, count, count])
        weights = np.repeat(tuning.DRAWN_WEIGHTS / counts, counts).astype(np.float32)
        return vectors, np.vstack([self._targets[rows], both], dtype=np.float32), weights[:, None]

    def _evenly_by_class(self, is_usable: Array) -> Array:
        """Return a weight per row, so that each class weighs 1, which its sounds share evenly."""
        weights = np.zeros(len(is_usable))
        for column in self._targets.T:
            runs = runs_of((column > 0.5) & is_usable)
            for start, end in runs:
                weights[start:end] += 1 / (len(runs) * (end - start))
        return weights

    def _rows(self, is_usable: Array, weights: Array | float, count: int) -> Array:
        chances = is_usable * (np.asarray(weights, float) + 1e-12) + 1e-30
        return self._rng.choice(len(chances), count, p=chances / chances.sum())

    def _mixed(self, first: Array, second: Array) -> Array:
        """Add the two rows' departures from their backgrounds, over the first one's background.

        Features are logarithmic, so two sounds stand out about as far as the stronger one does.
        """
        backgrounds = [self._backgrounds[self._clips.clip_of_row[rows]] for rows in (first, second)]
        sounds = np.stack([self._clips.take(first), self._clips.take(second)]) - backgrounds
        gains = self._rng.uniform(tuning.WEAKEST_MIXED, 1, (2, len(first), 1)).astype(np.float32)
        mixed = (gains * sounds).sum(axis=0)
        scales = np.sqrt(squared_lengths(sounds).max(axis=0) / (squared_lengths(mixed) + 1e-12))
        return np.asarray(backgrounds[0] + mixed * scales[:, None])
