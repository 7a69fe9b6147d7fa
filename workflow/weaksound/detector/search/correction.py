"""Correcting a class that was learned from labels, by answers about unlabelled audio."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from weaksound.core.clips import Array
from weaksound.detector import tuning
from weaksound.detector.search.evidence import Background, Sound


def fit_correction(answers: list[Sound], logits: Array, background: Background) -> Array:
    """Return the weights, the bias last, of what to add to a class's `logits` at the answers.

    It is zero at the usual vector, and its prior keeps it small wherever the background varies. So
    it moves the sounds that resemble an answer which the model got wrong, and little else. With K
    the answers' likeness to one another, and a weight a_i for each:

        loss = Σ_i cross-entropy(logit_i + (K a)_i, answer_i) + aᵀ K a / 2
        ∂loss/∂a = K (σ(logit + K a) − answer + a)
    """
    means = np.stack([sound.mean for sound in answers]) - background.mean
    present = np.array([sound.present for sound in answers])
    whitened = means @ background.precision
    likeness = (whitened @ means.T).astype(float)
    scale = tuning.CORRECTION_LOGITS**2 / (likeness.diagonal().mean() + 1e-12)
    likeness *= scale

    def loss(amounts: Array) -> tuple[float, Array]:
        change = likeness @ amounts
        misfit = -log_expit(np.where(present, 1, -1) * (logits + change)).sum()
        errors = expit(logits + change) - present
        return misfit + amounts @ change / 2, likeness @ (errors + amounts)

    amounts = minimize(loss, np.zeros(len(answers)), jac=True, method="L-BFGS-B").x
    weights = (scale * amounts @ whitened).astype(np.float32)
    return np.append(weights, -background.mean @ weights)
