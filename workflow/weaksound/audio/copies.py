"""Finding the copies and excerpts among a corpus's recordings."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from weaksound.audio.likeness import LONGEST_SECONDS, comparable, compare, is_trim
from weaksound.audio.overlaps import Overlap, overlaps
from weaksound.audio.waveforms import read_excerpts
from weaksound.core.clips import Array
from weaksound.core.marks import Marks

_TRIES = 3
_MARGIN_MS = 500
"""How far sound may reach beyond its marks."""
_LEAST_EXCERPT_SECONDS, _MOST_BESIDES_AN_EXCERPT = 0.5, 0.1


class Origins(NamedTuple):
    """Two rows for each recording. Either may be the recording itself."""

    first_copy: Array
    """The first that has the same sound from start to end."""
    original: Array
    """That, or for an excerpt the first copy of the recording that it was cut from."""


def find_origins(paths: list[Path], marks: list[Marks], same: Array) -> Origins:
    """Search by `marks`, and confirm by the audio. `same` is the first with identical samples."""
    rows = np.flatnonzero(same == np.arange(len(same)))
    distinct = [marks[row] for row in rows]
    copies, holders = _confirmed([paths[row] for row in rows], distinct)

    # The longest come first, so that an excerpt of an excerpt finds its holder's original settled.
    original = copies.copy()
    for excerpt in sorted(holders, key=lambda row: -np.ptp(distinct[row].marks["time"])):
        # A sound that several recordings hold, such as a voice note, ties none of them.
        if len(sources := set(original[holders[excerpt]]) - {original[excerpt]}) == 1:
            original[original == excerpt] = sources.pop()
    places = np.searchsorted(rows, same)
    return Origins(rows[copies][places], rows[original][places])


def _confirmed(paths: list[Path], marks: list[Marks]) -> tuple[Array, dict[int, list[int]]]:
    """Return each recording's first copy, and the recordings that hold it as an excerpt."""
    copies, excerpts = DisjointSet(range(len(paths))), []
    tried, refusals = set(), Counter[int]()
    for overlap in sorted(overlaps(marks, marks), key=lambda overlap: -overlap.share):
        one, other = overlap.wanted, overlap.known
        inner = [one] * overlap.wanted_is_within + [other] * overlap.known_is_within
        is_settled = (other, one) in tried or copies.connected(one, other)
        if is_settled or max(refusals[row] for row in inner) >= _TRIES:
            continue
        tried.add((one, other))
        shared = compare(*_common_audio(paths, marks, overlap, inner))
        if shared and len(inner) == 2 and is_trim(max(shared.besides), shared.seconds):
            copies.merge(one, other)
        elif shared and overlap.wanted_is_within and _is_excerpt(shared.seconds, shared.besides[0]):
            excerpts.append((one, other))
        elif shared and overlap.known_is_within and _is_excerpt(shared.seconds, shared.besides[1]):
            excerpts.append((other, one))
        else:
            refusals.update(inner)

    first, holders = np.arange(len(paths)), defaultdict(list)
    for members in copies.subsets():
        first[list(members)] = min(members)
    for excerpt, holder in excerpts:
        holders[int(first[excerpt])].append(holder)
    return first, holders


def _is_excerpt(shared_seconds: float, seconds_besides: float) -> bool:
    return shared_seconds >= _LEAST_EXCERPT_SECONDS and seconds_besides <= _MOST_BESIDES_AN_EXCERPT


def _common_audio(
    paths: list[Path], marks: list[Marks], overlap: Overlap, inner: list[int]
) -> list[Array]:
    """Read both recordings, from about where both have begun to the end of the `inner` ones."""
    delays = {overlap.wanted: overlap.delay, overlap.known: 0}
    start = max(marks[row].marks["time"][0] + delays[row] for row in delays) - _MARGIN_MS
    end = max(marks[row].length + delays[row] for row in inner)
    span = np.array([[start, min(end, start + 1000 * LONGEST_SECONDS)]])
    found = [read_excerpts(paths[row], (span - delays[row]).clip(0) / 1000) for row in delays]
    return [comparable(samples, rate) for (samples,), rate in found]
