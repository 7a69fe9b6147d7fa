"""Training batches: weakly tagged clips, joined by exemplars and mixtures of exemplars."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from weaksound.core.clips import Array, Clips
from weaksound.models.base import Labelled
from weaksound.models.mil.spec import NetworkSettings
from weaksound.models.mil_network.inputs import GAP, augment, level, overlay, pack

_LEAST_EXEMPLAR_SHARE = 0.1
_LEAST_BATCHES = 3
_MIXED_SHARE, _MOST_MIXED = 0.4, 4


class Batch(NamedTuple):
    """Packed clips with, for each, its tags, whether they are complete, and its loss's weight."""

    frames: Array
    members: Array
    tags: Array
    complete: Array
    weights: Array


class Batches:
    """An endless supply. The fewer tags there are, the larger the exemplars' share."""

    def __init__(
        self,
        train: Labelled,
        exemplars: Clips | None,
        band_mean: Array,
        settings: NetworkSettings,
        *,
        complete: bool,
    ) -> None:
        self._train, self._band_mean, self._complete = train, band_mean, complete
        self._strength = settings.augmentation
        self._exemplars = [level(clip, band_mean) for clip in exemplars or ()]
        worth = settings.exemplar_worth * len(self._exemplars)
        self._share, self._exemplar_count = 0.0, 0
        if worth:
            self._share = max(_LEAST_EXEMPLAR_SHARE, worth / (worth + 1 + int(train.labels.sum())))
            length = np.mean([len(clip) for clip in self._exemplars]) + GAP
            self._exemplar_count = max(1, round(self._share * settings.batch_frames / length))
        length = train.clips.lengths.mean() + GAP
        fitting = round((1 - self._share) * settings.batch_frames / length)
        self.size = max(2, min(fitting, len(train.labels) // _LEAST_BATCHES))

    def draw(self, rng: np.random.Generator) -> Iterator[Batch]:
        """Yield batches that go through the training clips in shuffled epochs."""
        train, count, classes = self._train, self._exemplar_count, len(self._exemplars)
        queue = np.zeros(0, int)
        weights = np.repeat(
            [(1 - self._share) / self.size, self._share / max(count, 1)], [self.size, count]
        )
        complete = np.repeat([self._complete, True], [self.size, count])
        while True:
            while len(queue) < self.size:
                queue = np.append(queue, rng.permutation(len(train.labels)))
            rows, queue = queue[: self.size], queue[self.size :]
            clips = [
                augment(level(train.clips[i], self._band_mean), self._strength, rng) for i in rows
            ]
            tags = np.pad(train.labels[rows], ((0, count), (0, 0)))
            for exemplar_tags in tags[self.size :]:
                events = rng.integers(2, _MOST_MIXED + 1) if rng.random() < _MIXED_SHARE else 1
                chosen = rng.permutation(classes)[:events]
                exemplar_tags[chosen] = True
                parts = [augment(self._exemplars[i], self._strength, rng) for i in chosen]
                clips.append(overlay(parts, rng))
            frames, members = pack(clips, rng)
            yield Batch(
                frames, members, tags.astype(np.float32), complete, weights.astype(np.float32)
            )
