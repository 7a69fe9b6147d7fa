"""Moments that a person has judged, as further means for a class and against it."""

from typing import NamedTuple

import numpy as np

from weaksound.clips import Array
from weaksound.models.linear.projection import squared_lengths
from weaksound.models.linear.spool import Block, Spool
from weaksound.models.linear.stretches import Evidence

_MOST_PER_CLASS = 16
"""Of either kind. A class with more has a good mean without them."""


class Anchors(NamedTuple):
    """The (dimensions, anchors) directions of some classes' moments, sorted by class."""

    directions: Array
    classes: Array
    firsts: Array

    @classmethod
    def of(cls, spool: Spool, evidence: Evidence, *, present: bool) -> "Anchors":
        """Gather the moments where a class is known to be, or else those where one was denied."""
        known, found = evidence.known, dict[int, list[Array]]()
        chosen = known > 0 if present else (known < 0) & ~(known > 0).any(axis=1, keepdims=True)
        chosen &= ~evidence.tiles[:, None]
        for block in spool.blocks() if chosen.any() else ():
            for place, label in zip(*np.nonzero(chosen[block.numbers]), strict=True):
                if len(own := found.setdefault(label, [])) < _MOST_PER_CLASS:
                    rows = block.vectors[place]
                    total = squared_lengths(rows) ** 2 @ rows
                    own.append(total / (np.linalg.norm(total) + 1e-9))
        classes = sorted(found)
        directions = np.array([own for label in classes for own in found[label]], np.float32).T
        firsts = np.cumsum([0, *(len(found[label]) for label in classes)])[:-1]
        return cls(directions, np.array(classes, int), firsts)

    def lead(self, block: Block, likeness: Array) -> Array:
        """Return by how much each row is more like a class's nearest anchor than like its mean."""
        lead = np.zeros_like(likeness)
        if len(self.classes):
            nearest = np.maximum.reduceat(block.times(self.directions), self.firsts, axis=2)
            lead[..., self.classes] = (nearest - likeness[..., self.classes]).clip(0)
        return lead
