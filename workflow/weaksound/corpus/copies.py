"""Finding the copies among a corpus's recordings, in time that is near linear in their number."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from weaksound.clips import Array
from weaksound.corpus.audio import mono_blocks
from weaksound.corpus.containers import decode
from weaksound.corpus.likeness import SKETCH_BITS, coherence, opening_of

_TABLES, _NEIGHBOURS, _TRIES = 200, 2, 3
_PADDING_SECONDS = 0.2
# Shares of the sketches' bits that differ. Half do between unrelated recordings.
_SURELY, _PERHAPS = 0.03, 0.35
_LEAST_COHERENCE = 0.5


def first_copies(paths: list[Path], seconds: Array, sketches: Array, same: Array) -> Array:
    """Return, for each recording, the first row that it is a copy of; its own if there is none.

    `same` gives that already for those with identical samples.
    """
    first = same.copy()

    def find(row: int) -> int:
        while first[row] != row:
            first[row] = first[first[row]]
            row = first[row]
        return row

    @lru_cache(64)
    def opening(row: int) -> Array:
        with decode(paths[row]) as sound:
            return opening_of(mono_blocks(sound), sound.sample_rate)

    # Silence has no bits set, and nothing to compare.
    rows = np.flatnonzero((same == np.arange(len(same))) & sketches.any(axis=1))
    pairs, distances = _close_pairs(sketches[rows], seconds[rows])
    refusals = np.zeros(len(paths), int)
    for (one, other), distance in zip(rows[pairs], distances, strict=True):
        roots = find(one), find(other)
        if roots[0] == roots[1] or refusals[[one, other]].max() >= _TRIES:
            continue
        if distance < _SURELY or coherence(opening(one), opening(other)) > _LEAST_COHERENCE:
            first[max(roots)] = min(roots)
        else:
            refusals[[one, other]] += 1
    return np.array([find(row) for row in range(len(paths))])


def _close_pairs(sketches: Array, seconds: Array) -> tuple[Array, Array]:
    """Return the pairs of like length whose sketches are close, closest first, and how close.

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
            is_alike = np.abs(seconds[pairs[:, 0]] - seconds[pairs[:, 1]]) < _PADDING_SECONDS
            found.append(pairs[is_alike & (distance(pairs) < _PERHAPS)] @ [len(words), 1])
    pairs = np.column_stack(np.divmod(np.unique(np.concatenate(found)), max(len(words), 1)))
    order = np.argsort(distances := distance(pairs), kind="stable")
    return pairs[order], distances[order]
