"""Non-negative elastic-net codes, and how a loss on them depends on the dictionary.

A slice v has the code ``argmin ½‖v − Wh‖² + λ₁‖h‖₁ + ½λ₂‖h‖²`` over h ≥ 0. Slices and codes are
rows; the dictionary W is (bins, atoms).
"""

import numpy as np

from weaksound.core.clips import Array

_BATCH = 256
_RELAXATION = 1.8
_CHECK_EVERY = 10
_MAX_CHECKS = 500


def encode(
    slices: Array, dictionary: Array, *, l1: float, l2: float, tolerance: float = 1e-3
) -> Array:
    """Return (slices, atoms) codes, solved by ADMM in the dictionary's precision.

    Each slice stops by its own relative change, so its code does not depend on its batch.
    """
    identity = np.eye(dictionary.shape[1])
    gram = dictionary.T.astype(np.float64) @ dictionary + l2 * identity
    penalty = np.sqrt(l2 * np.trace(gram) / len(gram)) * 2
    inverse = np.linalg.inv(gram + penalty * identity)
    # With q = code + dual, one over-relaxed step is q ← (1 − α/2) q + |q| @ step + offset.
    step = (_RELAXATION * (penalty * inverse - identity / 2)).astype(dictionary.dtype)
    to_offset = (_RELAXATION * inverse).astype(dictionary.dtype)

    codes = np.zeros((len(slices), len(gram)), dictionary.dtype)
    for start in range(0, len(slices), _BATCH):
        rows = np.arange(start, min(start + _BATCH, len(slices)))
        offset = (slices[rows] @ dictionary - l1) @ to_offset
        state = offset
        for _ in range(_MAX_CHECKS):
            for _ in range(_CHECK_EVERY):
                previous, state = state, np.abs(state) @ step
                state += offset
                state += (1 - _RELAXATION / 2) * previous
            codes[rows] = np.maximum(state, 0)
            moving = np.abs(state - previous).max(axis=1) > tolerance * np.abs(state).max(axis=1)
            if not moving.any():
                break
            rows, state, offset = rows[moving], state[moving], offset[moving]
    return codes


def dictionary_gradient(
    slices: Array, dictionary: Array, codes: Array, code_gradient: Array, *, l2: float
) -> Array:
    """Carry a loss's gradient from the codes to the dictionary (Mairal, Bach and Ponce, 2012)."""
    gram = dictionary.T @ dictionary + l2 * np.eye(dictionary.shape[1], dtype=dictionary.dtype)
    beta = np.zeros_like(codes)
    sizes = (codes > 0).sum(axis=1)
    # Active sets of equal size are solved together.
    for size in np.unique(sizes[sizes > 0]):
        same = np.flatnonzero(sizes == size)
        for rows in np.split(same, range(_BATCH, len(same), _BATCH)):
            active = np.nonzero(codes[rows])[1].reshape(len(rows), size)
            systems = gram[active[:, :, None], active[:, None, :]]
            targets = code_gradient[rows[:, None], active, None].astype(gram.dtype)
            beta[rows[:, None], active] = np.linalg.solve(systems, targets)[..., 0]
    return np.asarray((slices - codes @ dictionary.T).T @ beta - dictionary @ (beta.T @ codes))


def project(dictionary: Array) -> Array:
    """Return the nearest non-negative columns of unit norm. A dead column becomes flat."""
    positive = np.maximum(dictionary, 0)
    positive[:, ~positive.any(axis=0)] = 1
    return np.asarray(positive / np.linalg.norm(positive, axis=0))
