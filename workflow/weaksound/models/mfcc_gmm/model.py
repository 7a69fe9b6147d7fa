"""A Gaussian mixture per class, over frames of MFCCs and their slopes."""

import math

import numpy as np
from scipy.special import logsumexp, softmax

from weaksound.core.clips import Array, Clips
from weaksound.models.base import Curve, Model, TrainingData
from weaksound.models.mfcc_gmm.spec import MfccGmmSettings
from weaksound.models.shared.cepstra import loudness, with_slopes
from weaksound.models.shared.mixture import Mixture

_FRAMES_PER_CLASS = 10_000


class MfccGmm(Model[MfccGmmSettings]):
    """Decides by mean log-likelihood; quiet frames count for less, in training too."""

    def fit(self, data: TrainingData, seed: int) -> Curve:
        """Fit each class's diagonal mixture to frames drawn from the clips that have its tag."""
        train, rng = data.for_last_fit(), np.random.default_rng(seed)
        mixtures = []
        for members in train.labels.T:
            rows = np.flatnonzero(members if members.any() else ~members)
            each = math.ceil(_FRAMES_PER_CLASS / len(rows))
            frames = np.concatenate(
                [
                    self._frames(clip)[rng.choice(len(clip), each, p=loudness(clip))]
                    for clip in train.clips.take(rows)
                ],
                dtype=np.float64,
            )
            mixtures.append(Mixture.fit(frames, self.settings.components, seed))
        self.weights = dict(
            zip(Mixture._fields, map(np.stack, zip(*mixtures, strict=True)), strict=True)
        )
        return []

    def tag(self, clips: Clips) -> Array:
        """Return the softmax of the mean log-likelihoods."""
        scores = [loudness(clip) @ self.log_likelihoods(self._frames(clip)) for clip in clips]
        return np.asarray(softmax(scores, axis=1))

    def log_likelihoods(self, frames: Array) -> Array:
        """Return each frame's log-density under each class, as (time, classes)."""
        mixtures = zip(*(self.weights[name] for name in Mixture._fields), strict=True)
        densities = (Mixture(*arrays).log_densities(frames) for arrays in mixtures)
        return np.stack([logsumexp(density, axis=1) for density in densities], axis=1)

    def _frames(self, clip: Array) -> Array:
        return with_slopes(clip, self.settings.coefficients)
