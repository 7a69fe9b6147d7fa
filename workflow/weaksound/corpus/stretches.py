"""Cutting recordings into stretches of time, where there are too few to hold out whole ones."""

from itertools import pairwise

import numpy as np
import pandas as pd

from weaksound.core.candidates import Candidates
from weaksound.core.clips import Array
from weaksound.corpus.catalogue import Corpus

_STRETCHES, _SECONDS_RANGE = 32, (1, 60)
"""How many the corpus is cut into, as far as their length allows."""
_LEEWAY = 0.3
"""A cut moves by up to this share of a stretch, so as not to go through an event."""
_CLEARANCE_SECONDS, _LEAST_SECONDS = 0.01, 0.3
"""How far a stretch keeps from unsure time, and how much of it must be left."""


def cut_stretches(corpus: Corpus) -> pd.DataFrame:
    """Return the path, start and end of stretches that cover the corpus. Exemplars stay whole."""
    recordings, rows = corpus.recordings, list[tuple[str, float, float]]()
    length = np.clip(recordings["seconds"].sum() / _STRETCHES, *_SECONDS_RANGE)
    events = {
        path: labels[["onset", "offset"]].to_numpy()
        for path, labels in corpus.given.groupby("path")
    }
    for path, seconds, is_exemplar in recordings[["path", "seconds", "exemplar"]].to_numpy():
        count = 1 if is_exemplar else max(1, round(seconds / length))
        cuts = [
            _in_a_pause(at, events.get(path, np.zeros((0, 2))), _LEEWAY * seconds / count)
            for at in np.linspace(0, seconds, count + 1)[1:-1]
        ]
        rows += [(path, start, end) for start, end in pairwise([0.0, *cuts, seconds])]
    return without_unsure_time(corpus, pd.DataFrame(rows, columns=["path", "start", "end"]))


def without_unsure_time(corpus: Corpus, stretches: pd.DataFrame) -> pd.DataFrame:
    """Cut out the time in which a class is neither present nor absent.

    A recording that has tags without times stays whole, since any part of it may hold those.
    """
    untimed, kept = set(corpus.given["path"][corpus.given["onset"].isna()]), []
    for row in stretches.to_dict("records"):
        start, end = row["start"], row["end"]
        unsure = [] if row["path"] in untimed else corpus.unsure.get(row["path"], [])
        cuts = sorted((onset, offset) for onset, offset in unsure if onset < end and offset > start)
        for onset, offset in cuts:
            if onset - start >= _LEAST_SECONDS:
                kept.append(row | {"start": start, "end": round(onset - _CLEARANCE_SECONDS, 3)})
            start = max(start, round(offset + _CLEARANCE_SECONDS, 3))
        if not cuts or end - start >= _LEAST_SECONDS:
            kept.append(row | {"start": start})
    return pd.DataFrame(kept, columns=stretches.columns)


def _in_a_pause(at: float, events: Array, leeway: float) -> float:
    """Return the time near `at` that is furthest from any event."""
    times = at + leeway * np.linspace(-1, 1, 61)[:, None]
    nearby = events[(events[:, 0] < at + 2 * leeway) & (events[:, 1] > at - 2 * leeway)]
    distances = np.maximum(nearby[:, 0] - times, times - nearby[:, 1]).min(axis=1, initial=leeway)
    return round(float(times[distances.argmax(), 0]), 3)


def within_stretches(annotations: pd.DataFrame, stretches: pd.DataFrame) -> pd.DataFrame:
    """Return each annotation with the start, end and number (`clip`) of each of its stretches."""
    pairs = annotations.merge(
        stretches[["path", "start", "end"]].assign(clip=range(len(stretches)))
    )
    is_outside = (pairs["offset"] < pairs["start"]) | (pairs["onset"] > pairs["end"])
    return pairs[~is_outside]


def labels_of(corpus: Corpus, stretches: pd.DataFrame) -> Array:
    """Return which classes each stretch was given, as (stretches, classes)."""
    given = within_stretches(corpus.given, stretches)
    labels = np.zeros((len(stretches), len(corpus.classes)), bool)
    labels[given["clip"], pd.Index(corpus.classes).get_indexer(given["class"])] = True
    return labels


def true_events(corpus: Corpus, stretches: pd.DataFrame) -> list[Candidates | None]:
    """Return each stretch's events, cut at its ends; None unless all of them are known.

    Beside a table of tags, a recording with no label may never have been annotated.
    """
    none = Candidates.of([]) if corpus.only_timed else None
    events = [none] * len(stretches)
    for clip, labels in within_stretches(corpus.given, stretches).groupby("clip"):
        times = (labels[name].clip(labels["start"], labels["end"]) for name in ("onset", "offset"))
        columns = pd.Index(corpus.classes).get_indexer(labels["class"])
        rows = np.column_stack([*times, columns, np.ones(len(labels))])
        events[clip] = None if np.isnan(rows).any() else Candidates.of(rows)
    return events
