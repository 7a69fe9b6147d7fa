"""How well times are found. The F1s are those of sed_eval, which the tests compare."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from weaksound.clips import Array
from weaksound.core.decoder import Decoder, Event
from weaksound.core.grid import Grid
from weaksound.evaluation.psds import Criteria, Scored, psds

MEASURES = ("segment_f1", "event_f1", "psds")
SEGMENT_SECONDS, COLLAR_SECONDS = 1.0, 0.2
_OFFSET_SHARE = 0.5
"""An offset may also be wrong by this share of the true event's length."""
_PSDS = Criteria(detection_tolerance=0.1, coverage=0.1)
_NO_SPANS = np.zeros((0, 2))


class Heard(NamedTuple):
    """A recording's true events, and what a model made of it."""

    truth: list[Event]
    steps: Array
    """(steps, classes) scores."""
    grid: Grid
    seconds: float
    decoder: Decoder

    def found(self) -> list[Event]:
        """Return the events that ``predict --events`` prints."""
        return self.decoder.events(self.steps, self.grid, self.seconds)


def detection_table(
    files: Sequence[Heard], classes: list[str], collar: float = COLLAR_SECONDS
) -> pd.DataFrame:
    """Return a row per class, and a last one for all of them, under the name "".

    Chance is what the same scores reach once each class's are moved to a random other time.
    """
    table = _measures(files, classes, collar)
    table["false_alarms_per_hour"] = false_alarms(files, classes)
    return table.join(_measures(_shifted(files), classes, collar).add_suffix("_chance"))


def false_alarms(files: Sequence[Heard], classes: list[str]) -> pd.Series:
    """Return the events an hour that overlap no true event of their class."""
    counts = dict.fromkeys(classes, 0)
    for file in files:
        truth = _spans_by_class(file.truth)
        for label, found in _spans_by_class(file.found()).items():
            onsets, offsets = np.sort(truth.get(label, _NO_SPANS), axis=0).T
            # None overlaps it if all that began before its end had also ended before its start.
            begun = np.searchsorted(onsets, found[:, 1], "right")
            counts[label] += int((begun == np.searchsorted(offsets, found[:, 0])).sum())
    hours = sum(file.seconds for file in files) / 3600
    return pd.Series(counts | {"": sum(counts.values())}) / hours


def _measures(files: Sequence[Heard], classes: list[str], collar: float) -> pd.DataFrame:
    # Per class and F1: the hits, and the true and the found together.
    hits, totals = np.zeros((2, len(classes) + 1, 2))
    for file in files:
        truths, founds = _spans_by_class(file.truth), _spans_by_class(file.found())
        for label in truths.keys() | founds.keys():
            truth, found = truths.get(label, _NO_SPANS), founds.get(label, _NO_SPANS)
            true_segments, found_segments = _segments(truth), _segments(found)
            rows = [classes.index(label), -1]
            hits[rows] += len(true_segments & found_segments), _matches(truth, found, collar)
            totals[rows] += len(true_segments) + len(found_segments), len(truth) + len(found)
    table = pd.DataFrame(2 * hits, [*classes, ""], MEASURES[:2]) / totals
    return table.assign(psds=_psds(files, classes))


def _spans_by_class(events: Iterable[Event]) -> dict[str, Array]:
    """Return the (events, 2) onsets and offsets of each class that occurs, by onset."""
    spans = defaultdict(list)
    for onset, offset, label in sorted(events):
        spans[label].append((onset, offset))
    return {label: np.array(own, float) for label, own in spans.items()}


def _segments(spans: Array) -> set[int]:
    """Return the numbers of the segments that some span reaches into."""
    return {
        segment
        for onset, offset in (spans / SEGMENT_SECONDS).tolist()
        for segment in range(math.floor(onset), math.ceil(offset))
    }


def _matches(truth: Array, found: Array, collar: float) -> int:
    """Return the most pairs of a true and a found event that agree, with no event in two."""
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
    pairs = csr_array((agree[agree], (rows[agree], columns[agree])), (len(truth), len(found)))
    return int((maximum_bipartite_matching(pairs) >= 0).sum())


def _psds(files: Sequence[Heard], classes: list[str]) -> pd.Series:
    """Return it for the classes that occur, and for all of these."""
    occurring = sorted({event.label for file in files for event in file.truth})
    if not occurring:
        return pd.Series(dtype=float)
    columns, scored = [classes.index(name) for name in occurring], []
    for file in files:
        edges, truth = file.grid.onsets(np.arange(len(file.steps) + 1)), _spans_by_class(file.truth)
        spans = [truth.get(name, _NO_SPANS) for name in occurring]
        scored.append(Scored(file.steps[:, columns], edges, spans))
    by_class, overall = psds(scored, sum(file.seconds for file in files) / 3600, _PSDS)
    return pd.Series([*by_class, overall], [*occurring, ""])


def _shifted(files: Sequence[Heard]) -> list[Heard]:
    joined, rng = np.concatenate([file.steps for file in files]), np.random.default_rng(0)
    for column in joined.T:
        column[:] = np.roll(column, round(len(column) * rng.uniform(0.25, 0.75)))
    by_file = np.split(joined, np.cumsum([len(file.steps) for file in files])[:-1])
    return [file._replace(steps=steps) for file, steps in zip(files, by_file, strict=True)]
