"""The training vectors, kept in a temporary file so that a corpus may be larger than memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import numpy as np

from weaksound.core.clips import Array
from weaksound.detector.linear.instances import Instance

_BLOCK_ROWS = 512
"""Few enough for a block to stay in the cache between the two products of an update."""


class Block(NamedTuple):
    """Instances of one length and one part."""

    part: int
    numbers: Array
    vectors: Array
    """(instances, rows, dimensions)."""
    vetoes: list[tuple[int, slice, int]]

    def times(self, weights: Array) -> Array:
        """Return (instances, rows, classes) products with (dimensions, classes) weights."""
        products = self.vectors.reshape(-1, len(weights)) @ weights
        return np.asarray(products.reshape(*self.vectors.shape[:2], -1))

    def weighted_sum(self, shares: Array) -> Array:
        """Sum the vectors to (dimensions, classes), by (instances, rows, classes) shares."""
        flat = self.vectors.reshape(-1, self.vectors.shape[2])
        return np.asarray(shares.reshape(len(flat), -1).T @ flat).T

    def veto(self, scores: Array, by: float) -> None:
        """Lower (instances, rows, classes) scores where a listener did not hear the class."""
        for instance, rows, label in self.vetoes:
            scores[instance, rows, label] -= by


class Spool:
    """Instances go in one by one, and come out in blocks."""

    def __init__(self, file: IO[bytes], cuts: Iterable[tuple[int, Instance, Array]]) -> None:
        """Write `cuts`, each a part, an instance and its (rows, dimensions) vectors."""
        self.instances: list[Instance] = []
        self._file = file
        self._index: list[tuple[Block, int, tuple[int, ...]]] = []
        self._places: dict[int, tuple[int, tuple[int, ...]]] = {}
        waiting: dict[tuple[int, int], dict[int, Array]] = defaultdict(dict)
        for part, instance, vectors in cuts:
            key = part, len(vectors)
            waiting[key][len(self.instances)] = vectors.copy()  # a view would hold the recording
            self.instances.append(instance)
            self.dimensions = vectors.shape[1]
            if len(waiting[key]) * len(vectors) >= _BLOCK_ROWS:
                self._write(part, waiting.pop(key))
        for (part, _), members in waiting.items():
            self._write(part, members)

    def blocks(self, parts: Iterable[int] | None = None) -> Iterator[Block]:
        """Yield the blocks of some parts, or of all."""
        wanted = None if parts is None else set(parts)
        for block, offset, shape in self._index:
            if wanted is None or block.part in wanted:
                yield block._replace(vectors=self._read(offset, shape))

    def vectors_of(self, number: int) -> Array:
        """Return the (rows, dimensions) of one instance."""
        return self._read(*self._places[number])

    def _read(self, offset: int, shape: tuple[int, ...]) -> Array:
        vectors = np.empty(shape, np.float32)
        self._file.seek(offset)
        self._file.readinto(vectors.data)  # type: ignore[attr-defined]
        return vectors

    def _write(self, part: int, members: dict[int, Array]) -> None:
        vectors = np.stack(list(members.values()))
        vetoes = [
            (place, *veto)
            for place, number in enumerate(members)
            for veto in self.instances[number].vetoes
        ]
        block = Block(part, np.array(list(members)), np.zeros(0), vetoes)
        self._index.append((block, self._file.tell(), vectors.shape))
        for place, number in enumerate(members):
            self._places[number] = self._file.tell() + place * vectors[0].nbytes, vectors[0].shape
        self._file.write(vectors.data)
