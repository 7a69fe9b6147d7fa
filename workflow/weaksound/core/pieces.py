"""Applying a local function to a signal of any length, in bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from weaksound.core.clips import Array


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


def copies(blocks: Iterable[Array], count: int) -> list[Iterator[Array]]:
    """Return `count` readers of `blocks`. A block is held only until all have had it.

    `itertools.tee` would hold some fifty blocks even when its readers keep pace.
    """
    source, queues = iter(blocks), [deque[Array]() for _ in range(count)]

    def reader(unread: deque[Array]) -> Iterator[Array]:
        while True:
            if not unread:
                if (block := next(source, None)) is None:
                    return
                for queue in queues:
                    queue.append(block)
            yield unread.popleft()

    return [reader(queue) for queue in queues]


def side_by_side(left: Iterable[Array], right: Iterable[Array]) -> Iterator[tuple[Array, Array]]:
    """Yield each piece of `left`, with as many rows of `right`, which may be cut elsewhere."""
    right, pending = iter(right), list[Array]()
    for piece in left:
        while not pending or sum(map(len, pending)) < len(piece):
            pending.append(next(right))
        matching, rest = np.split(np.concatenate(pending), [len(piece)])
        pending = [rest]
        yield piece, matching
