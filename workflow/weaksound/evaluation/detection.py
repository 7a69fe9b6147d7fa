"""How well times are found. The F1s are those of sed_eval, which the tests compare."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from weaksound.core.clips import Array
from weaksound.evaluation.heard import Heard, with_truth_moved
from weaksound.evaluation.matching import count_matches
from weaksound.evaluation.psds import Criteria, Scored, psds

SEGMENT_SECONDS, COLLAR_SECONDS = 1.0, 0.2
_PSDS = {
    "psds": Criteria(detection_tolerance=0.1, coverage=0.1),
    # The two scenarios of DCASE's task 4: exact times, and telling classes apart.
    "psds1": Criteria(0.7, 0.7, spread_cost=1),
    "psds2": Criteria(0.1, 0.1, 0.3, cross_trigger_cost=0.5, spread_cost=1),
}
MEASURES = ("segment_f1", "event_f1", *_PSDS, "count_error")
"""Those that are given beside what chance reaches."""


def detection_table(
    files: Sequence[Heard], classes: list[str], collar: float = COLLAR_SECONDS
) -> pd.DataFrame:
    """Return a row per class, and a last one for all of them, under the name "".

    Chance is what the same scores reach once each class's true events are moved to another time.
    """
    table = _measures(files, classes, collar)
    table["false_alarms_per_hour"] = false_alarms(files, classes)
    chance = _measures(with_truth_moved(files, len(classes)), classes, collar)
    return table.join(chance[list(MEASURES)].add_suffix("_chance"))


def headline_measures(files: Sequence[Heard], classes: list[str]) -> dict[str, float]:
    """Return event F1, PSDS1 and PSDS2 over all classes, as in `detection_table`'s last row."""
    table = _measures(files, classes, COLLAR_SECONDS, ("psds1", "psds2"))
    return {name: float(table.loc["", name]) for name in ("event_f1", "psds1", "psds2")}


def false_alarms(files: Sequence[Heard], classes: list[str]) -> pd.Series:
    """Return the events an hour that overlap no true event of their class."""
    counts = np.zeros(len(classes))
    for file in files:
        for column in np.unique(file.found.columns):
            found = file.found.spans_of(column)
            onsets, offsets = np.sort(file.truth.spans_of(column), axis=0).T
            # None overlaps it if all that began before its end had also ended before its start.
            begun = np.searchsorted(onsets, found[:, 1], "right")
            counts[column] += (begun == np.searchsorted(offsets, found[:, 0])).sum()
    hours = sum(file.seconds for file in files) / 3600
    return pd.Series([*counts, counts.sum()], [*classes, ""]) / hours


def _measures(
    files: Sequence[Heard], classes: list[str], collar: float, kinds: Sequence[str] = tuple(_PSDS)
) -> pd.DataFrame:
    names = ["common_segments", "segments", "hits", "true", "found", "miscounted"]
    sums = np.zeros((len(classes) + 1, len(names)))
    for file in files:
        for column in np.union1d(file.truth.columns, file.found.columns):
            truth, found = file.truth.spans_of(column), file.found.spans_of(column)
            true_segments, found_segments = _segments(truth), _segments(found)
            sums[[column, -1]] += (
                len(true_segments & found_segments),
                len(true_segments) + len(found_segments),
                count_matches(truth, found, collar),
                len(truth),
                len(found),
                abs(len(found) - len(truth)),
            )
    total = pd.DataFrame(sums, [*classes, ""], names)
    table = {
        "segment_f1": 2 * total["common_segments"] / total["segments"],
        "event_f1": 2 * total["hits"] / (total["true"] + total["found"]),
        "event_precision": total["hits"] / total["found"],
        "event_recall": total["hits"] / total["true"],
        "count_error": total["miscounted"] / total["true"].where(total["true"] > 0),
    }
    return pd.DataFrame(table).join(_psds(files, classes, kinds))


def _segments(spans: Array) -> set[int]:
    """Return the numbers of the segments that some span reaches into."""
    return {
        segment
        for onset, offset in (spans / SEGMENT_SECONDS).tolist()
        for segment in range(math.floor(onset), math.ceil(offset))
    }


def _psds(files: Sequence[Heard], classes: list[str], kinds: Sequence[str]) -> pd.DataFrame:
    """Return each of the `kinds`, for the classes that occur and for all of these."""
    columns = np.unique(np.concatenate([file.truth.columns for file in files]))
    if not len(columns):
        return pd.DataFrame(columns=list(kinds), dtype=float)
    scored = []
    for file in files:
        true_spans = [file.truth.spans_of(column) for column in columns]
        scored.append(Scored(file.steps[:, columns], file.edges, true_spans))
    hours = sum(file.seconds for file in files) / 3600
    values = {name: np.append(*psds(scored, hours, _PSDS[name])) for name in kinds}
    return pd.DataFrame(values, [*(classes[column] for column in columns), ""])
