"""The total variability model of Dehak et al. (2011).

A clip's frames come from a shared mixture whose means have moved by T w, where w ~ N(0, I). Let n_c
be how many frames component c explains, and f_c the sum of their deviations from its mean, in
units of its spread. Then w has the posterior

    precision  P = I + Σ_c n_c T_cᵀ T_c,        mean  E[w] = P⁻¹ Σ_c T_cᵀ f_c,

and that mean is the clip's i-vector. EM sets T_c = (Σ_clips f_c E[w]ᵀ) (Σ_clips n_c E[w wᵀ])⁻¹.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from weaksound.core.clips import Array
from weaksound.models.shared.mixture import Mixture


class Statistics(NamedTuple):
    """All that the model needs of some clips."""

    counts: Array
    """n, as (clips, components)."""
    sums: Array
    """f, as (clips, components, values)."""

    @classmethod
    def of(cls, clips: Iterable[Array], mixture: Mixture) -> "Statistics":
        """Sum up clips of (frames, values)."""
        counts, sums = [], []
        for frames in clips:
            shares = softmax(mixture.log_densities(frames), axis=1)
            counts.append(shares.sum(axis=0))
            deviations = shares.T @ frames - counts[-1][:, None] * mixture.means
            sums.append(deviations / np.sqrt(mixture.variances))
        return cls(np.stack(counts), np.stack(sums))


def posteriors(statistics: Statistics, loadings: Array) -> tuple[Array, Array]:
    """Return each clip's mean and covariance of w. `loadings` is T: (components, values, rank)."""
    precisions = np.tensordot(statistics.counts, loadings.mT @ loadings, 1)
    covariances = np.linalg.inv(np.eye(loadings.shape[2]) + precisions)
    means = covariances @ np.tensordot(statistics.sums, loadings, 2)[:, :, None]
    return means[:, :, 0], covariances


def fit_loadings(
    statistics: Statistics, rank: int, iterations: int, rng: np.random.Generator
) -> Array:
    """Return T."""
    loadings = 0.1 * rng.standard_normal((*statistics.sums.shape[1:], rank))
    for _ in range(iterations):
        means, covariances = posteriors(statistics, loadings)
        moments = covariances + means[:, :, None] * means[:, None, :]
        # A component that explains no frame gets no loading.
        weights = np.tensordot(statistics.counts.T, moments, 1) + 1e-9 * np.eye(rank)
        loadings = np.linalg.solve(weights, np.tensordot(statistics.sums, means, (0, 0)).mT).mT
    return loadings
