"""Cutting recordings into instances of a few seconds, and what the labels say about each.

Most instances are tiles: they cover a recording from end to end, and belong to a bag, whose tags
say that some tile of it holds a class. The others are cut at a timed label, and are in no bag.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from weaksound.core.clips import Array
from weaksound.models.base import Labelled, TimedLabel

NO_BAG = -1


class Instance(NamedTuple):
    """Rows `start` to `end` of one recording."""

    start: int
    end: int
    known: Array
    """Per class: 1 if it is here, −1 if it is not, and 0 if that is open."""
    bag_tags: Array | None = None
    """The tags of the bag that this tile begins; None if it is in the bag of the tile before."""
    is_tile: bool = True
    vetoes: tuple[tuple[slice, int], ...] = ()
    """Rows of it, and a class that a listener did not hear there."""


def cut(
    length: int, tags: Array, timed_labels: Sequence[TimedLabel], most_rows: int
) -> Iterator[Instance]:
    """Yield the tiles of a recording of `length` rows, and then the instances of its timed labels.

    The tiles make one bag, with the recording's `tags`. But if all of its tags have times, then
    more is known: each tile is a bag by itself, tagged with the classes that it overlaps.
    """
    has_times = np.zeros_like(tags)
    has_times[[timed.label for timed in timed_labels if not timed.reviewed]] = True
    lacks_times = tags & ~has_times
    each_tile_is_a_bag = has_times.any() and not lacks_times.any()

    edges = np.linspace(0, length, math.ceil(length / most_rows) + 1).round().astype(int)
    for start, end in pairwise(edges):
        annotated, confirmed, vetoes = _labels_within(timed_labels, start, end, len(tags))
        if each_tile_is_a_bag:
            bag_tags = annotated
        elif start == 0:
            bag_tags = tags
        else:
            bag_tags = None
        yield Instance(start, end, (annotated | confirmed).astype(np.int8), bag_tags, vetoes=vetoes)
    yield from _timed_instances(timed_labels, lacks_times, most_rows)


def _labels_within(
    timed_labels: Sequence[TimedLabel], start: int, end: int, classes: int
) -> tuple[Array, Array, tuple[tuple[slice, int], ...]]:
    """Return the classes that are annotated in a tile, those that are confirmed, and its vetoes."""
    annotated, confirmed, vetoes = np.zeros(classes, bool), np.zeros(classes, bool), []
    for timed in timed_labels:
        if timed.start >= end or timed.end <= start:
            continue
        middle = (timed.start + timed.end - 1) // 2
        if not timed.present:
            vetoes.append((slice(max(timed.start - start, 0), timed.end - start), timed.label))
        elif not timed.reviewed:
            annotated[timed.label] = True
        elif start <= middle < end:  # a verdict's edges are only a margin around its time
            confirmed[timed.label] = True
    return annotated, confirmed, tuple(vetoes)


def _timed_instances(
    timed_labels: Sequence[TimedLabel], lacks_times: Array, most_rows: int
) -> Iterator[Instance]:
    """Yield an instance for each timed label, or several for a long one."""
    by_rows: dict[tuple[int, int], list[TimedLabel]] = defaultdict(list)
    for timed in timed_labels:
        for start in range(timed.start, timed.end, most_rows):
            by_rows[start, min(start + most_rows, timed.end)].append(timed)
    present = [(timed.start, timed.end, timed.label) for timed in timed_labels if timed.present]
    starts, ends, labels = np.array(present, int).reshape(-1, 3).T
    for (start, end), on_these_rows in by_rows.items():
        known = np.zeros(len(lacks_times), np.int8)
        # An annotator marks every class, so the others are absent here, unless they overlap these
        # rows or were tagged without times. A listener's verdict is about its own class alone.
        if not all(timed.reviewed for timed in on_these_rows):
            known[~lacks_times] = -1
            known[labels[(starts < end) & (ends > start)]] = 0
        for timed in on_these_rows:
            known[timed.label] = 1 if timed.present else -1
        yield Instance(start, end, known, is_tile=False)


def exemplar_instance(oddness: Array, label: int, classes: int, most_rows: int) -> Instance:
    """Return the instance around an exemplar's oddest row. It holds its class, and no other."""
    start = max(0, min(int(oddness.argmax()) - most_rows // 2, len(oddness) - most_rows))
    known = np.where(np.arange(classes) == label, 1, -1).astype(np.int8)
    return Instance(start, min(start + most_rows, len(oddness)), known, is_tile=False)


def timed_labels_by_clip(labelled: Labelled) -> dict[int, list[TimedLabel]]:
    """Return each clip's timed labels."""
    found = defaultdict(list)
    for timed in labelled.timed_labels:
        found[timed.clip].append(timed)
    return found


@dataclass(frozen=True)
class Evidence:
    """All that is known about the instances. The tiles of a bag follow one another."""

    known: Array
    """(instances, classes), as in `Instance`."""
    bag: Array
    """Each instance's row of `tags`, or `NO_BAG`."""
    tags: Array
    """(bags, classes)."""
    complete: bool
    """Whether no tag is missing."""

    @classmethod
    def of(cls, instances: Sequence[Instance], *, complete: bool) -> "Evidence":
        """Gather it."""
        begins_bag = np.array([each.bag_tags is not None for each in instances])
        bag = np.where([each.is_tile for each in instances], begins_bag.cumsum() - 1, NO_BAG)
        tags = np.stack([each.bag_tags for each in instances if each.bag_tags is not None])
        return cls(np.stack([each.known for each in instances]), bag, tags, complete)

    @property
    def tiles(self) -> Array:
        """Which instances are in a bag."""
        return np.asarray(self.bag != NO_BAG)

    def by_bag(self, reduce: np.ufunc, values: Array) -> Array:
        """Reduce the tiles' (tiles, classes) values to (bags, classes)."""
        firsts = np.flatnonzero(np.diff(self.bag[self.tiles], prepend=-1))
        return np.asarray(reduce.reduceat(values, firsts))

    def targets(self, of_tiles: Array) -> Array:
        """Return (instances, classes) chances: the tiles' as given, and 1 where one is known."""
        chances = np.zeros(self.known.shape, np.float32)
        chances[self.tiles] = of_tiles
        return np.maximum(chances, self.known > 0)
