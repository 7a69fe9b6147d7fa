"""What every kind of feature offers, and extraction from a stream of any length."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import numpy as np

from weaksound.clips import Array

_PIECE_SAMPLES = 1 << 21


class Extractor(ABC):
    """Turns a mono waveform into non-negative features, one row per `hop` samples."""

    sample_rate: int
    hop: int
    reach: int
    """How many samples beyond its own a row depends on."""
    frequencies: Array
    units: str

    @abstractmethod
    def __call__(self, waveform: Array) -> Array:
        """Return float32 features of shape (time, bands), with at least one row."""

    def stream(self, blocks: Iterable[Array]) -> Array:
        """Return the features of the joined `blocks`, holding only a minute of audio at a time."""
        margin = -(-self.reach // self.hop)
        piece = max(_PIECE_SAMPLES // self.hop, margin)
        rows, pending, done = [], np.zeros(0, np.float32), 0
        for block in blocks:
            pending = np.concatenate([pending, block])
            while len(pending) >= (needed := (done + piece + margin) * self.hop):
                rows.append(self(pending[:needed])[done : done + piece])
                pending, done = pending[(done + piece - margin) * self.hop :], margin
        return np.concatenate([*rows, self(pending)[done:]])
