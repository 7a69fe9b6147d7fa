"""A mixture of Gaussians with diagonal covariances, as plain arrays."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from weaksound.core.clips import Array


class Mixture(NamedTuple):
    """Each array has a row per component."""

    priors: Array
    means: Array
    variances: Array

    @classmethod
    def fit(cls, frames: Array, components: int, seed: int, iterations: int = 100) -> "Mixture":
        """Fit it to (frames, values)."""
        mixture = GaussianMixture(
            components,
            covariance_type="diag",
            reg_covar=1e-3,
            max_iter=iterations,
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            mixture.fit(frames)
        return cls(mixture.weights_, mixture.means_, mixture.covariances_)

    def log_densities(self, frames: Array) -> Array:
        """Return (frames, components): the log of each one's prior times its density."""
        priors, means, variances = self
        constant = (np.log(2 * np.pi * variances) + means**2 / variances).sum(axis=1)
        distance = frames**2 @ (1 / variances).T - 2 * frames @ (means / variances).T
        return np.asarray(np.log(priors) - (constant + distance) / 2)
