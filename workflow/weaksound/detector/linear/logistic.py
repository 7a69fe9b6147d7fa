"""Logistic regression on single rows, with a weight for and against each class in each row."""

import numpy as np
from scipy.special import expit

from weaksound.core.clips import Array
from weaksound.detector.linear import tuning


def fit_logistic(vectors: Array, positive: Array, negative: Array, penalty: float) -> Array:
    """Return (dimensions + 1, classes) weights, the biases last.

    `positive` and `negative` are (rows, classes). For one class, with z = w·x + b:

        loss = Σ_rows positive log(1 + exp −z) + negative log(1 + exp z) + penalty ‖w‖² / 2
        ∂loss/∂z = (positive + negative) σ(z) − positive
    """
    from scipy.optimize import minimize  # late, since `predict` would wait for it in vain

    shape, total = (vectors.shape[1] + 1, positive.shape[1]), positive + negative

    def loss(flat: Array) -> tuple[float, Array]:
        weights = flat.reshape(shape).astype(np.float32)
        logits = apply(weights, vectors)
        errors = total * expit(logits) - positive
        # log(1 + exp z), without overflow. numpy's logaddexp is several times slower.
        softplus = np.log1p(np.exp(-np.abs(logits))) + logits.clip(0)
        value = (total * softplus - positive * logits).sum(dtype=float)
        value += penalty / 2 * np.square(weights[:-1]).sum(dtype=float)
        gradient = np.vstack([vectors.T @ errors + penalty * weights[:-1], errors.sum(axis=0)])
        return float(value), gradient.ravel().astype(float)

    options = {"maxiter": tuning.ROW_ITERATIONS, "maxcor": 6}
    found = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options)
    return np.asarray(found.x.reshape(shape), np.float32)


def apply(weights: Array, vectors: Array) -> Array:
    """Return the (rows, classes) logits of what `fit_logistic` returned."""
    return np.asarray(vectors @ weights[:-1] + weights[-1])
