"""Dividing audio files into shards that stay as they are when other files come or go.

Shards are the leaves of a binary tree. Shard 1 is all of the files, and a shard n that holds too
much is divided into the shards 2n and 2n + 1, by one more bit of each file's key. So a new file
changes one shard, and at most divides it. One job stores a branch: a shard, or all the shards below
a node of the eighth level.
"""

import hashlib
import os
from collections import defaultdict
from collections.abc import Collection
from itertools import islice
from pathlib import Path

from weaksound.audio.containers import true_length

WHOLE = 1
SHARD_HOURS = 2.0
"""The most that a shard of several files is planned to hold."""
_SHARD_FILES = 5000
_FIRST_SHARDS, _FIRST_SHARE = 4, 0.25
"""The shards below this one are divided sooner, so that a few hours also use several cores."""
_BRANCH_LEVELS = 8
"""So there are at most 128 branches, however large the archive."""

_NAME_BITS, _FOLDER_BITS = 24, 24
_KEY_BITS = _NAME_BITS + _FOLDER_BITS
_SAMPLED_HEADERS = 9
_USUAL_BYTES_PER_SECOND = 16_000
"""Of a compressed format whose header libsndfile cannot read."""


def key_of(path: str) -> int:
    """Return the deepest shard that a file could be in.

    The file's name gives the first bits, so that renaming a folder leaves its files in their
    shards. The name of its folder gives the rest, which tell apart files of one name.
    """
    folder, name = os.path.split(path)
    bits = _hash(name, _NAME_BITS) << _FOLDER_BITS | _hash(os.path.basename(folder), _FOLDER_BITS)
    return WHOLE << _KEY_BITS | bits


def lies_within(inner: int, outer: int) -> bool:
    """Whether a key or a shard is `outer`, or a part of it."""
    levels_below = inner.bit_length() - outer.bit_length()
    return levels_below >= 0 and inner >> levels_below == outer


def branch_of(shard: int) -> int:
    """Return the branch that a shard lies in."""
    return shard >> max(0, shard.bit_length() - _BRANCH_LEVELS)


def shard_of(path: str, shards: Collection[int]) -> int | None:
    """Return which of some shards a file belongs in."""
    key = key_of(path)
    return next((key >> up for up in range(_KEY_BITS + 1) if key >> up in shards), None)


def plan_shards(sizes: dict[str, int], stored: Collection[int] = ()) -> dict[int, list[str]]:
    """Return the files of each shard, given every file's size in bytes.

    Shards that are `stored` already may hold recordings whose files are away. So they are never
    joined, and they stay even if they have no file.
    """
    stored = set(stored)
    divided = {shard >> up for shard in stored for up in range(1, shard.bit_length())}
    keys = {path: key_of(path) for path in sizes}
    seconds = _estimate_seconds(sizes, keys)
    shards, pending = {}, [(WHOLE, list(sizes), False)]
    while pending:
        shard, paths, is_stored = pending.pop()
        is_stored |= shard in stored
        hours = sum(seconds[path] for path in paths) / 3600
        bits_left = _KEY_BITS + 1 - shard.bit_length()
        most_hours = SHARD_HOURS * (_FIRST_SHARE if shard < _FIRST_SHARDS else 1)
        is_too_large = (hours > most_hours or len(paths) > _SHARD_FILES) and len(paths) > 1
        if (is_too_large and bits_left) or shard in divided:
            halves: dict[int, list[str]] = {2 * shard: [], 2 * shard + 1: []}
            for path in paths:
                halves[keys[path] >> (bits_left - 1)].append(path)
            pending += [(half, files, is_stored) for half, files in halves.items()]
        elif paths or is_stored:
            shards[shard] = paths
    return dict(sorted(shards.items()))


def _estimate_seconds(sizes: dict[str, int], keys: dict[str, int]) -> dict[str, float]:
    """Tell lengths from sizes, by a few headers of each format: opening every file is too slow."""
    by_suffix = defaultdict(list)
    for path in sorted(sizes, key=keys.__getitem__):
        by_suffix[path.rpartition(".")[2].lower()].append(path)
    seconds: dict[str, float] = {}
    for paths in by_suffix.values():
        rates = []
        for path in islice(filter(sizes.get, paths), _SAMPLED_HEADERS):
            if (length := true_length(Path(path))) and length.seconds:
                rates.append(sizes[path] / length.seconds)
        rate = sorted(rates)[len(rates) // 2] if rates else _USUAL_BYTES_PER_SECOND
        seconds |= {path: sizes[path] / rate for path in paths}
    return seconds


def _hash(text: str, bits: int) -> int:
    return int.from_bytes(hashlib.sha256(os.fsencode(text)).digest()[: bits // 8], "big")
