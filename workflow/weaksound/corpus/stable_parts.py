"""Cutting a tagged corpus into parts that stay put when tags are corrected or recordings added.

Each unit starts in the part that a hash of its name picks, whatever the rest of the corpus holds.
Then as few as possible are moved, to even out the parts and to spread the rare classes.
"""

import numpy as np

from weaksound.core.clips import Array
from weaksound.core.seeds import derive_seed

_TOLERANCE = 0.25
"""How far a part's number of units may lie from the mean."""
_SMALL_SHARE = 0.03
"""A larger unit moves for a class only if some fold could not train on that class otherwise."""


def stable_parts(names: list[str], sizes: Array, tags: Array, parts: int, seed: int) -> Array:
    """Return each unit's part, given its recordings' number and its (units, classes) tags."""
    hashes = np.array([derive_seed(seed, "split", name) for name in names])
    part: Array = hashes % parts
    # By the number of units, since sizes would move a whole group when another one grows.
    order = hashes.argsort(kind="stable")
    while _even_out(part, order, parts):
        pass
    is_small = sizes <= max(1, _SMALL_SHARE * sizes.sum())
    while _spread_a_class(part, order, tags, is_small, parts):
        pass
    return part


def _even_out(part: Array, order: Array, parts: int) -> bool:
    """Move one unit from the fullest part to the emptiest, if that is needed and helps."""
    filled = np.bincount(part, minlength=parts)
    if np.ptp(filled) < 2 or np.abs(filled / filled.mean() - 1).max() <= _TOLERANCE:
        return False
    part[order[part[order] == filled.argmax()][0]] = filled.argmin()
    return True


def _spread_a_class(part: Array, order: Array, tags: Array, is_small: Array, parts: int) -> bool:
    """Move one unit to a part that lacks a class of its, if that leaves fewer such gaps."""
    held = np.stack([tags[part == index].sum(axis=0) for index in range(parts)])
    is_spare = np.bincount(part, minlength=parts)[part] > 1
    for target, column in zip(*np.nonzero(held == 0), strict=True):
        # A fold trains on all parts but two.
        is_urgent = np.count_nonzero(held[:, column]) < 3
        movable = tags[:, column] & is_spare & (is_small | is_urgent)
        for unit in order[movable[order]]:
            moved = held.copy()
            moved[part[unit]] -= tags[unit]
            moved[target] += tags[unit]
            if _gaps(moved) < _gaps(held):
                part[unit] = target
                return True
    return False


def _gaps(held: Array) -> float:
    """Count each class's empty parts; one more of them outweighs many lesser gaps."""
    return float((8.0 ** (held == 0).sum(axis=0).clip(max=16)).sum())
