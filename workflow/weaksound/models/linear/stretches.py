"""Cutting recordings into stretches of a few seconds, and what the labels say about each."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from weaksound.clips import Array
from weaksound.models.base import Labelled, Moment

NO_BAG = -1


class Stretch(NamedTuple):
    """Rows `start` to `end` of one recording."""

    start: int
    end: int
    known: Array
    """Per class: 1 if it is here, −1 if it is not, and 0 if that is open."""
    tags: Array | None = None
    """The tags of the bag that this stretch opens; None if it goes on in the last one."""
    is_moment: bool = False
    """Whether it was cut at given times. Such a stretch is in no bag."""
    vetoes: tuple[tuple[slice, int], ...] = ()
    """Rows of it, and a class that a listener did not hear there."""


def cut(length: int, tags: Array, moments: Sequence[Moment], span: int) -> Iterator[Stretch]:
    """Yield stretches of up to `span` rows that tile a recording, and then those of its moments.

    The tiles make one bag, with the recording's `tags`. If all of its tags have times, then each
    tile is a bag, tagged with what it overlaps.
    """
    timed = np.zeros_like(tags)
    timed[[moment.label for moment in moments if not moment.reviewed]] = True
    untimed = tags & ~timed
    edges = np.linspace(0, length, math.ceil(length / span) + 1).round().astype(int)
    for start, end in pairwise(edges):
        heard, marked = np.zeros_like(tags), np.zeros_like(tags)
        vetoes = []
        for moment in moments:
            if moment.start >= end or moment.end <= start:
                continue
            if not moment.present:
                rows = slice(max(moment.start - start, 0), moment.end - start)
                vetoes.append((rows, moment.label))
            elif not moment.reviewed:
                marked[moment.label] = True
            elif start <= (moment.start + moment.end - 1) // 2 < end:
                heard[moment.label] = True
        is_own_bag = timed.any() and not untimed.any()
        opened = marked if is_own_bag else None if start else tags
        yield Stretch(start, end, (heard | marked).astype(np.int8), opened, vetoes=tuple(vetoes))
    yield from _moment_stretches(moments, untimed, span)


def _moment_stretches(moments: Sequence[Moment], untimed: Array, span: int) -> Iterator[Stretch]:
    at: dict[tuple[int, int], list[Moment]] = defaultdict(list)
    for moment in moments:
        for start in range(moment.start, moment.end, span):
            at[start, min(start + span, moment.end)].append(moment)
    times = np.array([(m.start, m.end, m.label) for m in moments if m.present]).reshape(-1, 3)
    for (start, end), own in at.items():
        known = np.zeros(len(untimed), np.int8)
        # Whoever gives times gives the others' too. A listener answers about one class alone.
        if not all(moment.reviewed for moment in own):
            known[~untimed] = -1
            known[times[(times[:, 0] < end) & (times[:, 1] > start), 2]] = 0
        for moment in own:
            known[moment.label] = 1 if moment.present else -1
        yield Stretch(start, end, known, is_moment=True)


def exemplar_stretch(oddness: Array, label: int, classes: int, span: int) -> Stretch:
    """Return the stretch around an exemplar's oddest row. It holds its class, and no other."""
    start = max(0, min(int(oddness.argmax()) - span // 2, len(oddness) - span))
    known = np.where(np.arange(classes) == label, 1, -1).astype(np.int8)
    return Stretch(start, min(start + span, len(oddness)), known, is_moment=True)


def moments_by_clip(labelled: Labelled) -> dict[int, list[Moment]]:
    """Return each clip's moments."""
    found = defaultdict(list)
    for moment in labelled.moments:
        found[moment.clip].append(moment)
    return found


@dataclass(frozen=True)
class Evidence:
    """All that is known about the stretches. The tiles of a bag follow one another."""

    known: Array
    """(stretches, classes), as in `Stretch`."""
    bag: Array
    """Each stretch's row of `tags`, or `NO_BAG`."""
    tags: Array
    """(bags, classes)."""
    complete: bool
    """Whether no tag is missing."""

    @classmethod
    def of(cls, stretches: Sequence[Stretch], *, complete: bool) -> "Evidence":
        """Gather it."""
        opens = np.array([stretch.tags is not None for stretch in stretches])
        bag = np.where([s.is_moment for s in stretches], NO_BAG, opens.cumsum() - 1)
        tags = np.stack([stretch.tags for stretch in stretches if stretch.tags is not None])
        return cls(np.stack([stretch.known for stretch in stretches]), bag, tags, complete)

    @property
    def tiles(self) -> Array:
        """Which stretches are in a bag."""
        return np.asarray(self.bag != NO_BAG)

    def by_bag(self, reduce: np.ufunc, values: Array) -> Array:
        """Reduce the tiles' (tiles, classes) values to (bags, classes)."""
        firsts = np.flatnonzero(np.diff(self.bag[self.tiles], prepend=-1))
        return np.asarray(reduce.reduceat(values, firsts))

    def targets(self, of_tiles: Array) -> Array:
        """Return (stretches, classes) chances: the tiles' as given, and 1 where one is known."""
        chances = np.zeros(self.known.shape, np.float32)
        chances[self.tiles] = of_tiles
        return np.maximum(chances, self.known > 0)
