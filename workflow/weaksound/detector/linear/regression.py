"""The one regression: logistic, on examples that are each scored by a soft maximum over rows.

For one class, with the rows x_r of an example, its weights for and against the class, and
T = SOFTNESS:

    z = T log(Σ_r exp(w·x_r / T) / count) + b
    loss = Σ_examples (positive log(1 + exp −z) + negative log(1 + exp z)) + penalty ‖w‖² / 2
    ∂loss/∂z = (positive + negative) σ(z) − positive,    ∂z/∂w = Σ_r share_r x_r

where share_r is the softmax of w·x_r / T over the example's rows. With one row, z = w·x + b.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from weaksound.core.clips import Array
from weaksound.detector import tuning


class Examples(NamedTuple):
    """Some examples of one length."""

    vectors: Array
    """(examples, rows, dimensions)."""
    positive: Array
    negative: Array
    """Both are (examples, classes)."""
    counts: Array | None = None
    """The rows that each is taken to have, of which those beyond its own hold nothing."""


def regress(
    examples: Callable[[], Iterable[Examples]], start: Array, *, penalty: float, iterations: int
) -> tuple[Array, list[float]]:
    """Return (dimensions + 1, classes) weights, the biases last, and the loss as it fell."""
    from scipy.optimize import minimize  # late, since `predict` would wait for it in vain

    def objective(flat: Array) -> tuple[float, Array]:
        value, gradient = loss(flat.reshape(start.shape), examples(), penalty)
        return value, gradient.ravel()

    losses: list[float] = []
    found = minimize(
        objective,
        start.ravel(),
        jac=True,
        method="L-BFGS-B",
        callback=lambda intermediate_result: losses.append(intermediate_result.fun),
        options={"maxiter": iterations, "maxcor": 6},
    )
    return found.x.reshape(start.shape).astype(np.float32), losses


def regress_on_rows(vectors: Array, positive: Array, negative: Array, penalty: float) -> Array:
    """Return the weights for examples of one row each, given as (rows, dimensions)."""
    examples = Examples(vectors[:, None], positive.astype(np.float32), negative.astype(np.float32))
    start = np.zeros((vectors.shape[1] + 1, positive.shape[1]))
    return regress(lambda: [examples], start, penalty=penalty, iterations=tuning.ROW_ITERATIONS)[0]


def loss(weights: Array, examples: Iterable[Examples], penalty: float) -> tuple[float, Array]:
    """Return the loss, and its gradient."""
    total, gradient = penalty / 2 * float(np.square(weights[:-1]).sum()), penalty * weights
    gradient[-1], weights = 0, weights.astype(np.float32)
    for vectors, positive, negative, counts in examples:
        rows = vectors.reshape(-1, vectors.shape[2])
        scores = (rows @ weights[:-1]).reshape(*vectors.shape[:2], -1)
        logits, shares = (scores[:, 0], 1) if counts is None else pool(scores, counts)
        logits = logits + weights[-1]
        # log(1 + exp z), without overflow. numpy's logaddexp is several times slower.
        softplus = np.log1p(np.exp(-np.abs(logits))) + logits.clip(0)
        total += float(((positive + negative) * softplus - positive * logits).sum(dtype=float))
        errors = (positive + negative) * expit(logits) - positive
        gradient[:-1] += ((shares * errors[:, None]).reshape(len(rows), -1).T @ rows).T
        gradient[-1] += errors.sum(axis=0)
    return total, gradient


def pool(scores: Array, counts: Array) -> tuple[Array, Array]:
    """Return the soft maximum of (examples, rows, classes) scores, and each row's share in it."""
    best = scores.max(axis=1, keepdims=True)
    powers = np.exp(np.maximum((scores - best) / tuning.SOFTNESS, -30))
    totals = powers.sum(axis=1, keepdims=True)
    return best[:, 0] + tuning.SOFTNESS * np.log(totals[:, 0] / counts[:, None]), powers / totals
