"""What a search learns a class from. All arrays are (rows, dimensions) vectors."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from weaksound.core.clips import Array
from weaksound.detector import tuning
from weaksound.detector.heads import odd_rows


class Sound(NamedTuple):
    """The rows that a listener has judged, or in which an exemplar's sound lies."""

    vectors: Array
    present: bool
    recording: str

    @property
    def mean(self) -> Array:
        """One vector for all of it."""
        return np.asarray(self.vectors.mean(axis=0))


@dataclass(frozen=True)
class Background:
    """Short stretches from all over the searched audio, end to end. Few hold any one class."""

    vectors: Array
    hop_seconds: float

    @cached_property
    def mean(self) -> Array:
        """The usual vector."""
        return np.asarray(self.vectors.mean(axis=0))

    @cached_property
    def precision(self) -> Array:
        """The inverse of the vectors' shrunken covariance."""
        centred = (self.vectors - self.mean).astype(float)
        covariance = centred.T @ centred / len(centred)
        shrinkage = tuning.SHRINKAGE * covariance.diagonal().mean() + 1e-9
        return np.linalg.inv(covariance + shrinkage * np.eye(len(covariance))).astype(np.float32)

    def rows_in(self, seconds: float) -> int:
        """Return the odd number of rows that is nearest to a duration."""
        return odd_rows(seconds, self.hop_seconds)

    def scores(self, vectors: Array, direction: Array) -> Array:
        """Return how far each row of a stretch lies from the usual vector, in a direction."""
        along = vectors @ direction - self.mean @ direction
        return np.asarray(uniform_filter1d(along, self.rows_in(tuning.BRIEF_SECONDS)))
