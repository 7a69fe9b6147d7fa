"""Sounds with exact times and a score each, before a decoder has chosen among them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from weaksound.core.clips import Array


class Candidates(NamedTuple):
    """Those of one recording. Each array has a value per candidate."""

    onsets: Array
    offsets: Array
    columns: Array
    """The number of its class."""
    scores: Array

    @classmethod
    def of(cls, rows: Sequence[Sequence[float]] | Array) -> "Candidates":
        """Sort rows of onset, offset, column and score by onset."""
        table = np.array(rows, float).reshape(-1, 4)
        onsets, offsets, columns, scores = table[np.argsort(table[:, 0], kind="stable")].T
        return cls(onsets, offsets, columns.astype(int), scores)

    def rows(self) -> Array:
        """Undo `of`."""
        return np.column_stack(self)

    def spans_of(self, column: int) -> Array:
        """Return the (candidates, 2) onsets and offsets of one class."""
        return np.asarray(np.column_stack([self.onsets, self.offsets])[self.columns == column])

    def take(self, chosen: Array) -> "Candidates":
        """Return those at some places, or where a mask is true."""
        return Candidates(*(values[chosen] for values in self))


def runs_of(mask: Array) -> Array:
    """Return the (runs, 2) starts and ends of the places where `mask` is true."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
