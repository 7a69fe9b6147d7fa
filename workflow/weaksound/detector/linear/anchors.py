"""Sounds that a person has timed or judged, as further prototypes for a class and against it."""

from typing import NamedTuple

import numpy as np

from weaksound.core.clips import Array
from weaksound.detector.linear import tuning
from weaksound.detector.linear.instances import Evidence
from weaksound.detector.linear.spool import Block, Spool
from weaksound.features.projection import squared_lengths


class Anchors(NamedTuple):
    """The (dimensions, anchors) directions of some classes' sounds, sorted by class."""

    directions: Array
    classes: Array
    firsts: Array

    @classmethod
    def of(cls, spool: Spool, evidence: Evidence, *, present: bool) -> "Anchors":
        """Gather the instances that hold a class, or else those where one was denied."""
        known, found = evidence.known, dict[int, list[Array]]()
        holds_no_class = ~(known > 0).any(axis=1, keepdims=True)
        chosen = known > 0 if present else (known < 0) & holds_no_class
        chosen &= ~evidence.tiles[:, None]
        for block in spool.blocks() if chosen.any() else ():
            for place, label in zip(*np.nonzero(chosen[block.numbers]), strict=True):
                if len(own := found.setdefault(label, [])) < tuning.ANCHORS_PER_CLASS:
                    rows = block.vectors[place]
                    total = squared_lengths(rows) ** 2 @ rows
                    own.append(total / (np.linalg.norm(total) + 1e-9))
        classes = sorted(found)
        directions = np.array([own for label in classes for own in found[label]], np.float32).T
        firsts = np.cumsum([0, *(len(found[label]) for label in classes)])[:-1]
        return cls(directions, np.array(classes, int), firsts)

    def lead(self, block: Block, likeness: Array) -> Array:
        """Return how much nearer each row is to a class's best anchor than to its prototype."""
        lead = np.zeros_like(likeness)
        if len(self.classes):
            nearest = np.maximum.reduceat(block.times(self.directions), self.firsts, axis=2)
            lead[..., self.classes] = (nearest - likeness[..., self.classes]).clip(0)
        return lead
