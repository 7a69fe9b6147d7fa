"""From rows of features to short, decorrelated vectors of bounded length."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from weaksound.core.clips import Array, Clips

SAMPLED_ROWS = 12_000
"""The axes are fitted to this many rows: an hour's worth, whatever the size of the corpus."""
ROWS_PER_AXIS = 6
"""With fewer, each row would have an axis of its own, which new audio does not."""
OUTLIER_DEVIATIONS = 2
"""Rows are scaled down softly to this root mean square, so that a few odd ones set no axis."""
SHRINKAGE = 5
"""Axes with less than this many times the mean variance are not lifted fully: they hold noise."""


class Projection(NamedTuple):
    """Ordinary rows come out at a length of 1 or less, and the oddest near √2."""

    mean: Array
    spread: Array
    axes: Array

    @classmethod
    def fit(cls, sets: Sequence[Clips], dimensions: int, rng: np.random.Generator) -> "Projection":
        """Find the principal axes of a sample of the rows that are not silent."""
        rows = _sample(sets, rng)
        mean, spread = rows.mean(axis=0, dtype=np.float64), rows.std(axis=0, dtype=np.float64)
        # A column that hardly varies here must not decide everything elsewhere.
        spread = np.maximum(spread, max(0.01 * np.median(spread), np.finfo(np.float32).tiny))
        unturned = cls(mean.astype(np.float32), spread.astype(np.float32), np.zeros(0))
        rows = unturned._standardised(rows)
        covariance = rows.T @ rows / len(rows)
        dimensions = min(dimensions, len(mean), 1 + len(rows) // ROWS_PER_AXIS)
        # Two steps of the power method from random directions find the leading axes well enough.
        start = rng.standard_normal((len(mean), dimensions), np.float32)
        basis, _ = np.linalg.qr(covariance @ (covariance @ start))
        variances, turn = np.linalg.eigh(basis.T @ covariance @ basis)
        # Whitened, and then scaled so that a row's expected squared length is 1.
        lifted = variances.clip(0) + SHRINKAGE * covariance.diagonal().mean() + 1e-12
        length = np.sqrt((variances.clip(0) / lifted).sum()) + 1e-12
        return unturned._replace(axes=(basis @ turn / np.sqrt(lifted) / length).astype(np.float32))

    def __call__(self, rows: Array) -> Array:
        """Return (rows, dimensions). A silent row stays zero."""
        vectors = self._standardised(rows) @ self.axes
        scales = rows.any(axis=1) * np.sqrt(2 / (1 + squared_lengths(vectors)))
        return np.asarray(vectors * scales[:, None], np.float32)

    def _standardised(self, rows: Array) -> Array:
        with np.errstate(over="ignore"):
            scaled = np.clip((rows - self.mean) / self.spread, -1e6, 1e6)
        scaled /= np.sqrt(1 + squared_lengths(scaled) / rows.shape[1] / OUTLIER_DEVIATIONS**2)[
            :, None
        ]
        return np.asarray(scaled)


def squared_lengths(vectors: Array) -> Array:
    """Return them along the last axis."""
    return np.asarray(np.einsum("...k,...k->...", vectors, vectors))


def _sample(sets: Sequence[Clips], rng: np.random.Generator) -> Array:
    share = SAMPLED_ROWS / sum(clips.lengths.sum() for clips in sets)
    rows = np.concatenate(
        [
            clip[(rng.random(len(clip)) < share) & clip.any(axis=1)]
            for clips in sets
            for clip in clips
        ]
    )
    return rows if len(rows) else np.zeros((1, sets[0].bands), np.float32)
