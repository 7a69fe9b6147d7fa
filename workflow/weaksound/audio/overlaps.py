"""The search for recordings that lie within others, by their marks and in near-linear time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from weaksound.audio.likeness import is_trim
from weaksound.core.clips import Array
from weaksound.core.marks import MARK, Marks

_TABLES, _NEIGHBOURS = 16, (-2, -1, 0, 1)
_CLOSE, _ALIKE = 32, 44
"""How many of two marks' 128 bits may differ: in the search, and once their times agree."""
_JITTER_MS = 6
_MOST_PARTNERS = 8
_CHANCE_GAP = 8
"""So many marks in a row may differ by chance."""
_LEAST_ALIKE, _MANY_ALIKE = 2, 6
_LEAST_SHARE_OF_FEW, _LEAST_SHARE_OF_MANY = 0.5, 0.25
"""Of the marks that must be alike, where no audio can confirm them."""


class Overlap(NamedTuple):
    """Two recordings that have marks in common, and of which one may lie within the other."""

    wanted: int
    known: int
    delay: int
    """Milliseconds from the start of the known one to that of the wanted one."""
    wanted_is_within: bool
    known_is_within: bool
    alike: int
    share: float
    """Of the marks that could be alike, where both recordings last."""


def seen_among(wanted: Sequence[Marks], known: Sequence[Marks]) -> set[int]:
    """Return which of `wanted` are a copy or an excerpt of one of `known`, or contain one."""
    return {
        overlap.wanted
        for overlap in overlaps(wanted, known)
        if overlap.share >= _LEAST_SHARE_OF_FEW
        or (overlap.alike >= _MANY_ALIKE and overlap.share >= _LEAST_SHARE_OF_MANY)
    }


def overlaps(wanted: Sequence[Marks], known: Sequence[Marks]) -> Iterator[Overlap]:
    """Yield the likeliest few for each recording. A list may be searched against itself."""
    if not wanted or not known:
        return
    ours, our_rows = _pooled(wanted)
    theirs, their_rows = _pooled(known)
    our, their = _close_pairs(ours["bits"], theirs["bits"], are_one=wanted is known).T
    votes = pd.DataFrame({"wanted": our_rows[our], "known": their_rows[their]})
    votes["delay"] = theirs["time"][their] - ours["time"][our]
    if wanted is known:
        votes = votes[votes["wanted"] != votes["known"]]
    votes["bin"] = (votes["delay"] + 2 * _JITTER_MS) // (4 * _JITTER_MS)
    tally = votes.groupby(["wanted", "known", "bin"])["delay"].agg(["size", "median"]).reset_index()
    tally = tally.sort_values("size", ascending=False, kind="stable")
    best = tally.drop_duplicates(["wanted", "known"]).groupby("wanted").head(_MOST_PARTNERS)
    for one, other, delay in best[["wanted", "known", "median"]].astype(int).to_numpy().tolist():
        first, second = wanted[one], known[other]
        within = _is_within(first, second, delay), _is_within(second, first, -delay)
        if any(within) and _is_spread(is_alike := _alike(first, second, delay)):
            yield Overlap(one, other, delay, *within, int(is_alike.sum()), float(is_alike.mean()))


def _pooled(recordings: Sequence[Marks]) -> tuple[Array, Array]:
    """Return all marks, and the recording of each."""
    counts = [len(recording.marks) for recording in recordings]
    marks = np.concatenate([recording.marks for recording in recordings], dtype=MARK)
    return marks, np.repeat(np.arange(len(recordings)), counts)


def _close_pairs(ours: Array, theirs: Array, *, are_one: bool) -> Array:
    """Return the (pairs, 2) rows of two tables of packed bits that are close.

    This is locality-sensitive hashing: sorted by some of their bytes, copies often lie together.
    """
    rng, found = np.random.default_rng(0), [np.zeros(0, int)]
    for _ in range(_TABLES if len(theirs) else 0):
        columns = rng.choice(ours.shape[1], 4, replace=False)
        our_order, our_keys, our_bits = in_order = _sorted_by(ours, columns)
        their_order, their_keys, their_bits = in_order if are_one else _sorted_by(theirs, columns)
        places = np.searchsorted(their_keys, our_keys)
        for step in _NEIGHBOURS:
            near = (places + step).clip(0, len(theirs) - 1)
            is_close = _differing(our_bits, their_bits.take(near, axis=0)) <= _CLOSE
            if are_one:
                is_close &= near != np.arange(len(ours))
            found.append(our_order[is_close] * len(theirs) + their_order[near[is_close]])
    return np.column_stack(np.divmod(np.unique(np.concatenate(found)), max(len(theirs), 1)))


def _sorted_by(bits: Array, columns: Array) -> tuple[Array, Array, Array]:
    keys = bits.take(columns, axis=1).view("<u4")[:, 0]
    order = np.argsort(keys, kind="stable")
    return order, keys[order], bits.take(order, axis=0)


def _differing(ours: Array, theirs: Array) -> Array:
    counts = np.bitwise_count(ours.view(np.uint64) ^ theirs.view(np.uint64))
    return np.asarray(counts[:, 0] + counts[:, 1])


def _is_within(inner: Marks, outer: Marks, delay: int) -> bool:
    """Whether the sound of `inner` lies within the length of `outer`, but for a trim."""
    begins, ends = (inner.marks["time"][[0, -1]] + delay).tolist()
    inside = min(ends, outer.length) - max(begins, 0)
    return is_trim((ends - begins - inside) / 1000, inside / 1000)


def _alike(first: Marks, second: Marks, delay: int) -> Array:
    """Return which marks the other recording has too, of the one that has fewer where both last."""
    ours, theirs = _during(first, second, delay), _during(second, first, -delay)
    if len(ours) > len(theirs):
        ours, theirs, delay = theirs, ours, -delay
    times = ours["time"] + delay
    partners = theirs[np.searchsorted(theirs["time"][:-1], times - _JITTER_MS)]
    is_in_time = np.abs(partners["time"] - times) <= _JITTER_MS
    return np.asarray(is_in_time & (_differing(ours["bits"], partners["bits"]) <= _ALIKE))


def _is_spread(is_alike: Array) -> bool:
    """Whether alike marks lie all over, as they do not after a shared opening."""
    gaps = np.diff(np.flatnonzero(np.r_[True, is_alike, True])) - 1
    longest_gap = max(_CHANCE_GAP, len(is_alike) / 2)
    return bool(is_alike.sum() >= _LEAST_ALIKE and gaps.max() <= longest_gap)


def _during(recording: Marks, other: Marks, delay: int) -> Array:
    start, end = np.searchsorted(recording.marks["time"], [-delay, other.length - delay])
    return recording.marks[start:end]
