"""Finding the copies among a corpus's recordings, in time that is near linear in their number."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from weaksound.audio.containers import decode
from weaksound.audio.likeness import SKETCH_BITS, are_copies, opening_of
from weaksound.audio.waveforms import mono_blocks
from weaksound.core.clips import Array

_TABLES, _NEIGHBOURS, _TRIES = 200, 2, 3
_PERHAPS = 0.35
"""A share of the sketches' bits that differ. Half do between unrelated recordings."""


def first_copies(paths: list[Path], sketches: Array, same: Array) -> Array:
    """Return, for each recording, the first row that it is a copy of; its own if there is none.

    `same` gives that already for those with identical samples.
    """
    first = same.copy()

    def find(row: int) -> int:
        while first[row] != row:
            first[row] = first[first[row]]
            row = first[row]
        return row

    @lru_cache(32)
    def opening(row: int) -> Array:
        with decode(paths[row]) as sound:
            return opening_of(mono_blocks(sound), sound.sample_rate)

    # Silence has no bits set, and nothing to compare.
    rows = np.flatnonzero((same == np.arange(len(same))) & sketches.any(axis=1))
    refusals = np.zeros(len(paths), int)
    for one, other in rows[_close_pairs(sketches[rows])]:
        roots = find(one), find(other)
        if roots[0] == roots[1] or refusals[[one, other]].max() >= _TRIES:
            continue
        if are_copies(opening(one), opening(other)):
            first[max(roots)] = min(roots)
        else:
            refusals[[one, other]] += 1
    return np.array([find(row) for row in range(len(paths))])


def _close_pairs(sketches: Array) -> Array:
    """Return the pairs of rows whose sketches are close, closest first.

    This is locality-sensitive hashing: sorted by some of their bits, copies often lie together.
    """
    bits, words = np.unpackbits(sketches, axis=1).T.copy(), sketches.view(np.uint64)
    rng, found = np.random.default_rng(0), []

    def distance(pairs: Array) -> Array:
        differing = np.bitwise_count(words[pairs[:, 0]] ^ words[pairs[:, 1]])
        return np.asarray(differing.sum(axis=1) / SKETCH_BITS)

    for _ in range(_TABLES):
        order = np.argsort(2 ** np.arange(32) @ bits[rng.choice(SKETCH_BITS, 32, replace=False)])
        for step in range(1, _NEIGHBOURS + 1):
            pairs = np.sort(np.column_stack([order[:-step], order[step:]]), axis=1)
            found.append(pairs[distance(pairs) < _PERHAPS] @ [len(words), 1])
    pairs = np.column_stack(np.divmod(np.unique(np.concatenate(found)), max(len(words), 1)))
    return pairs[np.argsort(distance(pairs), kind="stable")]
