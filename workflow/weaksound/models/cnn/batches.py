"""Grouping clips into batches."""

from collections.abc import Iterator

import numpy as np

from weaksound.core.clips import Array

_BATCHES_SORTED_TOGETHER = 8
# Clips of many minutes go in smaller batches, to bound memory.
_MAX_BATCH_FRAMES = 30_000


def cut_batches(order: Array, lengths: Array, size: int) -> list[Array]:
    """Cut clip numbers into consecutive batches."""
    size = max(1, min(size, _MAX_BATCH_FRAMES // int(lengths[order].max())))
    return np.split(order, range(size, len(order), size))


def endless_batches(
    lengths: Array, size: int, rng: np.random.Generator, *, by_length: bool
) -> Iterator[Array]:
    """Yield batches of clip numbers, each clip once per epoch.

    With `by_length`, only a few batches are sorted together, so a clip's batch-mates keep changing.
    """
    pool = size * _BATCHES_SORTED_TOGETHER
    while True:
        batches = []
        for order in np.split(rng.permutation(len(lengths)), range(pool, len(lengths), pool)):
            ranks = np.argsort(lengths[order], kind="stable") if by_length else slice(None)
            batches += cut_batches(order[ranks], lengths, size)
        yield from (batches[index] for index in rng.permutation(len(batches)))
