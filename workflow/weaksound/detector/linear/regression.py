"""Logistic regression on instances, each scored by a soft maximum over its rows."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from weaksound.core.clips import Array
from weaksound.detector.linear.instances import Evidence
from weaksound.detector.linear.spool import Spool
from weaksound.detector.linear.tuning import SOFTNESS


def pool(scores: Array, counts: Array) -> tuple[Array, Array]:
    """Return the log-mean-exp of (instances, rows, classes) scores, and each row's share in it.

    An instance is taken to have `counts` rows; those beyond its own hold nothing.
    """
    best = scores.max(axis=1, keepdims=True)
    weights = np.exp(np.maximum((scores - best) / SOFTNESS, -30))
    totals = weights.sum(axis=1, keepdims=True)
    return best[:, 0] + SOFTNESS * np.log(totals[:, 0] / counts[:, None]), weights / totals


class Regression:
    """The loss of `targets`, the (instances, classes) chances that each class is there."""

    def __init__(self, spool: Spool, evidence: Evidence, targets: Array) -> None:
        self._spool, self._targets = spool, targets
        lengths = [instance.end - instance.start for instance in spool.instances]
        # A short timed label is pooled as if it lay in a tile of the usual length, so that its
        # sound learns a score that is high enough to carry a whole tile.
        usual = np.median(np.compress(evidence.tiles, lengths))
        self.counts = np.where(evidence.tiles, lengths, np.maximum(lengths, usual)).astype(
            np.float32
        )
        self._counted = (evidence.tiles[:, None] | (evidence.known != 0)).astype(np.float32)
        share = (targets[evidence.tiles].sum(axis=0) + 0.5) / (evidence.tiles.sum() + 1)
        self._start = np.vstack(
            [np.zeros((spool.dimensions, len(share))), np.log(share / (1 - share))]
        )

    def fit(
        self, parts: Sequence[int], *, penalty: float, iterations: int
    ) -> tuple[Array, list[float]]:
        """Return (dimensions + 1, classes) weights, the biases last, and the loss as it fell."""
        from scipy.optimize import minimize  # late, since `predict` would wait for it in vain

        losses: list[float] = []
        found = minimize(
            self.loss,
            self._start.ravel(),
            (parts, penalty),
            jac=True,
            method="L-BFGS-B",
            callback=lambda intermediate_result: losses.append(intermediate_result.fun),
            options={"maxiter": iterations, "maxcor": 6},
        )
        return found.x.reshape(self._start.shape).astype(np.float32), losses

    def loss(self, flat: Array, parts: Sequence[int], penalty: float) -> tuple[float, Array]:
        """Return the penalised cross-entropy on some parts, and its gradient.

        For one class, with rows x_r of an instance, its target t, and T = SOFTNESS:

            z = T log(Σ_r exp(w·x_r / T) / count) + b
            loss = Σ_instances (log(1 + exp z) − t z) + penalty ‖w‖² / 2
            ∂loss/∂b = Σ_instances (σ(z) − t)
            ∂loss/∂w = Σ_instances (σ(z) − t) Σ_r share_r x_r + penalty w

        where share_r is the softmax of w·x_r / T over the instance's rows.
        """
        exact = flat.reshape(self._start.shape)
        weights, gradient = exact.astype(np.float32), penalty * exact
        loss, gradient[-1] = penalty / 2 * float((exact[:-1] ** 2).sum()), 0
        for block in self._spool.blocks(parts):
            logits, shares = pool(block.times(weights[:-1]), self.counts[block.numbers])
            logits += weights[-1]
            targets, counted = self._targets[block.numbers], self._counted[block.numbers]
            loss += float((counted * (np.logaddexp(0, logits) - targets * logits)).sum(dtype=float))
            errors = counted * (expit(logits) - targets)
            gradient[:-1] += block.weighted_sum(shares * errors[:, None])
            gradient[-1] += errors.sum(axis=0)
        return loss, gradient.ravel()
