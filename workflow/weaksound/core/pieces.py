"""Applying a local function to a signal of any length, in bounded memory."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from weaksound.clips import Array


def round_up(count: int, multiple: int) -> int:
    """Return the least multiple of `multiple` that is not below `count`."""
    return (count + multiple - 1) // multiple * multiple


def in_pieces(
    function: Callable[[Array], Array],
    blocks: Iterable[Array],
    *,
    size: int,
    reach: int,
    stride: int = 1,
) -> Iterator[Array]:
    """Yield the rows that `function` would give for the joined `blocks`, a piece at a time.

    It gives one row per `stride` inputs, and looks at most `reach` inputs to either side.
    A piece is about `size` inputs long.
    """
    margin = round_up(reach, stride)
    size = max(size // stride * stride, margin, stride)
    pending: Array | None = None
    lead = 0
    for block in blocks:
        pending = block if pending is None else np.concatenate([pending, block])
        while len(pending) > lead + size + margin:
            rows = function(pending[: lead + size + margin])
            yield rows[lead // stride : (lead + size) // stride]
            pending, lead = pending[lead + size - margin :], margin
    if pending is not None:
        yield function(pending)[lead // stride :]
