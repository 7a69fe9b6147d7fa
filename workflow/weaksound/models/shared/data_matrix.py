"""The data matrix of the talk: compressed constant-Q slices."""

import numpy as np

from weaksound.core.clips import Array, Clips

_KNEE = 0.003


def compress(clips: Clips) -> Clips:
    """Return log magnitudes relative to each clip's peak, which run from 0 to 1 at any gain."""
    peaks = np.maximum.reduceat(clips.frames.max(axis=1), clips.offsets[:-1])
    relative = clips.frames / np.repeat(np.maximum(peaks, 1e-30), clips.lengths)[:, None]
    return Clips(np.log1p(relative / _KNEE) / np.float32(np.log1p(1 / _KNEE)), clips.offsets)


def sample_rows(matrix: Array, limit: int, rng: np.random.Generator) -> Array:
    """Return at most `limit` random rows."""
    return matrix[rng.permutation(len(matrix))[:limit]]
