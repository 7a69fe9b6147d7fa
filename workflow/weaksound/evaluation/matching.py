"""Pairing found events with true ones, one to one, as sed_eval does."""

import numpy as np

from weaksound.core.clips import Array

_OFFSET_SHARE = 0.5
"""An offset may also be wrong by this share of the true event's length."""


def count_matches(truth: Array, found: Array, collar: float) -> int:
    """Return the most pairs of a true and a found event that agree, with no event in two.

    Both are (events, 2) onsets and offsets, by onset.
    """
    if not len(truth) or not len(found):
        return 0
    # Only onsets nearby are compared, so that the work does not grow with the square of the events.
    firsts, ends = np.searchsorted(
        found[:, 0], [truth[:, 0] - 2 * collar, truth[:, 0] + 2 * collar]
    )
    rows = np.arange(len(truth)).repeat(ends - firsts)
    columns = np.concatenate(list(map(np.arange, firsts, ends)))
    onset_errors, offset_errors = np.abs(truth[rows] - found[columns]).T
    offset_collars = np.maximum(collar, _OFFSET_SHARE * (truth[rows, 1] - truth[rows, 0]))
    agree = (onset_errors <= collar) & (offset_errors <= offset_collars)
    rows, columns = rows[agree], columns[agree]
    if len(set(rows)) == len(set(columns)) == len(rows):  # no event has a choice
        return len(rows)
    # Late, because every run imports this module and few get here.
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    pairs = csr_array((agree[agree], (rows, columns)), (len(truth), len(found)))
    return int((maximum_bipartite_matching(pairs) >= 0).sum())
