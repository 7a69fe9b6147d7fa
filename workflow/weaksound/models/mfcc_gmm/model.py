"""A Gaussian mixture per class, over frames of MFCCs and their slopes."""

import math
import warnings

import numpy as np
from scipy.special import logsumexp, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from weaksound.core.clips import Array, Clips
from weaksound.models.base import Curve, Model, TrainingData
from weaksound.models.mfcc_gmm.spec import MfccGmmSettings
from weaksound.models.shared.cepstra import cepstra, deltas, loudness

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
            mixture = GaussianMixture(
                self.settings.components, covariance_type="diag", reg_covar=1e-3, random_state=seed
            )
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                mixtures.append(mixture.fit(frames))
        self.weights = {
            "priors": np.stack([mixture.weights_ for mixture in mixtures]),
            "means": np.stack([mixture.means_ for mixture in mixtures]),
            "variances": np.stack([mixture.covariances_ for mixture in mixtures]),
        }
        return []

    def tag(self, clips: Clips) -> Array:
        """Return the softmax of the mean log-likelihoods."""
        scores = [loudness(clip) @ self.log_likelihoods(self._frames(clip)) for clip in clips]
        return np.asarray(softmax(scores, axis=1))

    def log_likelihoods(self, frames: Array) -> Array:
        """Return each frame's log-density under each class, as (time, classes)."""
        columns = []
        for priors, means, variances in zip(
            *(self.weights[name] for name in ("priors", "means", "variances")), strict=True
        ):
            constant = (np.log(2 * np.pi * variances) + means**2 / variances).sum(axis=1)
            distance = frames**2 @ (1 / variances).T - 2 * frames @ (means / variances).T
            columns.append(logsumexp(np.log(priors) - (constant + distance) / 2, axis=1))
        return np.stack(columns, axis=1)

    def _frames(self, clip: Array) -> Array:
        values = cepstra(clip, self.settings.coefficients)
        return np.hstack([values, deltas(values)])
