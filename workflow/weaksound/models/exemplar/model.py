"""What one recording per class achieves alone: nearest-frame matching, with no training."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from weaksound.core.clips import Array, Clips
from weaksound.core.scores import Scores, shares
from weaksound.models.base import Curve, OnePassFrameModel, TrainingData
from weaksound.models.exemplar.spec import ExemplarSettings
from weaksound.models.shared.cepstra import cepstra, deltas, loudness

_TEMPLATES_PER_CLASS = 100


class Exemplar(OnePassFrameModel[ExemplarSettings]):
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

    def score(self, clips: Clips) -> Scores:
        """Return the best frame's score, and shares of the loudness-weighted mean similarity.

        A frame's score is its similarity, faded if it is quiet, and smoothed.
        """
        means, steps = [], []
        for clip in clips:
            weights, similarity = loudness(clip), self._similarity(clip)
            faded = similarity * (weights / weights.max())[:, None]
            means.append(weights @ similarity)
            steps.append(uniform_filter1d(faded, self.settings.smoothing, axis=0).clip(0, 1))
        peaks = np.stack([scores.max(axis=0) for scores in steps])
        return Scores(peaks, shares(np.stack(means)), Clips.of(steps))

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
