"""The moments that an audit draws from, and the random order in which it asks about them.

Each moment has a lot: a random number that follows from its recording, class and rough time.
A stratum is asked about from its lowest lot upwards, so its first few are always a simple random
sample. A retrained model's moments mostly keep their lots, and so most answers still count.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from weaksound.core.clips import Array
from weaksound.core.decoder import Decoder, Detection
from weaksound.core.grid import Grid
from weaksound.core.peaks import is_peak
from weaksound.core.seeds import derive_seed

DETECTED = 0
"""The first stratum. The others are peaks outside events: near misses, faint ones, the rest."""
SHARES = np.array([0.75, 0.125, 0.075, 0.05])
"""Of a class's questions. Fifteen answers give a precision an interval about 0.5 wide at worst."""
MOST_ASKED = np.array([500, 100, 100, 100])
"""Of a class's moments in each stratum."""
_LEAST_SHARES_OF_THRESHOLD = np.array([0.1, 0.01])
_SLOT_SECONDS = 10
_APART_SECONDS = 2
"""Of a peak from any higher one or any event, so that a sound seldom counts twice."""


class Moments(NamedTuple):
    """Each array has a value per moment."""

    columns: Array
    strata: Array
    lots: Array
    path_lots: Array
    """Those of an audit that began while lots followed from a file's path."""
    seconds: Array
    scores: Array


def moments_in(
    steps: Array,
    grid: Grid,
    seconds: float,
    found: Sequence[Detection],
    decoder: Decoder,
    seeds: tuple[int, int],
) -> Moments:
    """Return one for each of a file's events, and for each peak that is apart from them.

    The `seeds` are the recording's own: by its content, and by its first path.
    """
    classes, thresholds = decoder.classes, decoder.thresholds
    times = np.minimum(grid.centres(np.arange(len(steps))), seconds)
    is_missed, events = is_peak(steps, grid.step, _APART_SECONDS), []
    for (onset, offset, label), score in found:
        column = classes.index(label)
        first, last = np.searchsorted(times, [onset, offset])
        # Where the model is surest, since an event may have pauses.
        at = (
            times[first + steps[first:last, column].argmax()]
            if last > first
            else (onset + offset) / 2
        )
        events.append((column, DETECTED, at, score))
        near = np.searchsorted(times, [onset - _APART_SECONDS, offset + _APART_SECONDS])
        is_missed[slice(*near), column] = False
    rows, columns = np.nonzero(is_missed)
    scores = steps[rows, columns]
    strata = 1 + (scores[:, None] < thresholds[columns, None] * _LEAST_SHARES_OF_THRESHOLD).sum(
        axis=1
    )
    peaks = np.column_stack([columns, strata, times[rows], scores])
    columns, strata, at, scores = np.vstack([np.reshape(events, (-1, 4)), peaks]).T
    columns, lots = columns.astype(int), []
    for seed in seeds:
        by_class = np.array([derive_seed(seed, name) for name in classes], np.uint64)
        lots.append(_lots(by_class[columns], at // _SLOT_SECONDS, scores + (strata == DETECTED)))
    return Moments(columns, strata.astype(int), lots[0], lots[1], at.round(2), scores)


def _lots(seeds: Array, slots: Array, scores: Array) -> Array:
    """Hash each moment's class, its slot of time, and its rank by score within both."""
    places = seeds << np.uint64(32) | slots.astype(np.uint64) << np.uint64(12)
    order = np.lexsort((-scores, places))
    ranks = np.empty(len(order), np.uint64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(places[order], places[order])
    # The mixing function of SplitMix64 (Steele, Lea and Flood, 2014).
    bits = (places + ranks) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray((bits ^ bits >> np.uint64(31)) / 2.0**64)
