"""What one recording per class achieves alone: nearest-frame matching, with no training."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from weaksound.clips import Array, Clips
from weaksound.models.base import Curve, FrameModel, TrainingData, shares
from weaksound.models.baselines.cepstra import cepstra, deltas, loudness
from weaksound.models.settings import ExemplarSettings

_TEMPLATES_PER_CLASS = 100


class Exemplar(FrameModel[ExemplarSettings]):
    """Scores a frame by its cosine similarity to the nearest frame of each class's exemplar."""

    def fit(self, data: TrainingData, seed: int) -> Curve:
        """Store the exemplars' frames. Neither segments nor labels are looked at."""
        assert data.exemplars is not None, "the registry says that this model needs exemplars"
        quantiles = (np.arange(_TEMPLATES_PER_CLASS) + 0.5) / _TEMPLATES_PER_CLASS
        frames = np.stack(
            [
                self._describe(clip)[np.searchsorted(loudness(clip).cumsum(), quantiles)]
                for clip in data.exemplars
            ]
        )
        self.weights = {"mean": frames.mean(axis=(0, 1)), "deviation": frames.std(axis=(0, 1))}
        self.weights["templates"] = self._directions(frames)
        return []

    def tag(self, clips: Clips) -> Array:
        """Return the best frame score."""
        return np.stack([self.score_frames(clip).max(axis=0) for clip in clips])

    def classify(self, clips: Clips) -> Array:
        """Return shares of the loudness-weighted mean similarity."""
        return shares(np.stack([loudness(clip) @ self._similarity(clip) for clip in clips]))

    def score_frames(self, clip: Array) -> Array:
        """Return the similarity, faded in quiet frames and smoothed."""
        weights = loudness(clip)
        scores = self._similarity(clip) * (weights / weights.max())[:, None]
        return np.asarray(uniform_filter1d(scores, self.settings.smoothing, axis=0).clip(0, 1))

    def _describe(self, clip: Array) -> Array:
        values = cepstra(clip, self.settings.coefficients)
        shape_and_motion = np.hstack([values[:, 1:], np.abs(deltas(values))])
        return np.asarray(uniform_filter1d(shape_and_motion, self.settings.smoothing, axis=0))

    def _directions(self, frames: Array) -> Array:
        scaled = (frames - self.weights["mean"]) / (self.weights["deviation"] + 1e-6)
        return np.asarray(scaled / (np.linalg.norm(scaled, axis=-1, keepdims=True) + 1e-6))

    def _similarity(self, clip: Array) -> Array:
        frames = self._directions(self._describe(clip))
        nearest = [(frames @ templates.T).max(axis=1) for templates in self.weights["templates"]]
        return np.stack(nearest, axis=1).clip(min=0)
