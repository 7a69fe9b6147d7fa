"""How well times are found. sed_eval and sed_scores_eval do the measuring."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from weaksound.clips import Array
from weaksound.core.decoder import Decoder, Event
from weaksound.core.grid import Grid

MEASURES = ("segment_f1", "event_f1", "psds")
SEGMENT_SECONDS, COLLAR_SECONDS = 1.0, 0.2
_PSDS = {"dtc_threshold": 0.1, "gtc_threshold": 0.1, "alpha_st": 0, "max_efpr": 100}
_LEAST_SECONDS = 0.001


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
    counts = pd.Series(0, [*classes, ""])
    for file in files:
        for onset, offset, label in file.found():
            if not any(
                e.label == label and e.onset <= offset and onset <= e.offset for e in file.truth
            ):
                counts[label] += 1
    counts[""] = counts.sum()
    return counts * 3600 / sum(file.seconds for file in files)


def _measures(files: Sequence[Heard], classes: list[str], collar: float) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore"):  # it imports pkg_resources
        from sed_eval import sound_event

    # Per measure and class: the hits, and the true and found events together.
    counts = np.zeros((2, len(classes) + 1, 2))
    for file in files:
        truth, found = file.truth, file.found()
        # sed_eval's time goes by the classes that it is told of.
        if present := sorted({event.label for event in truth + found}):
            measures = (
                sound_event.SegmentBasedMetrics(present, time_resolution=SEGMENT_SECONDS),
                sound_event.EventBasedMetrics(present, t_collar=float(collar)),
            )
            for total, measure in zip(counts, measures, strict=True):
                measure.evaluate(_records(truth), _records(found))
                for name, own in measure.class_wise.items():
                    total[[classes.index(name), -1]] += own["Ntp"], own["Nref"] + own["Nsys"]
    hits, events = (
        pd.DataFrame(own.T, [*classes, ""], MEASURES[:2]) for own in counts.transpose(2, 0, 1)
    )
    table = 2 * hits / events
    return table.assign(psds=_psds(files, classes))


def _records(events: list[Event]) -> list[dict[str, Any]]:
    return [{"onset": on, "offset": off, "event_label": label} for on, off, label in events]


def _psds(files: Sequence[Heard], classes: list[str]) -> pd.Series:
    """Return it for the classes that occur, and for all of these."""
    from sed_scores_eval.intersection_based import psds

    occurring = sorted({event.label for file in files for event in file.truth})
    if not occurring:
        return pd.Series(dtype=float)
    columns, scores = [classes.index(name) for name in occurring], {}
    # Numbers, since a class may be called onset.
    names = [str(column) for column in columns]
    for number, file in enumerate(files):
        edges = file.grid.onsets(np.arange(len(file.steps) + 1))
        # As float32, which sed_scores_eval copies: it fails on pandas's read-only float64.
        values = dict(zip(names, file.steps[:, columns].T.astype(np.float32), strict=True))
        scores[str(number)] = pd.DataFrame({"onset": edges[:-1], "offset": edges[1:]} | values)
    truth = {str(n): _merged(file.truth, classes) for n, file in enumerate(files)}
    seconds = {str(number): file.seconds for number, file in enumerate(files)}
    overall, by_class, *_ = psds(scores, truth, seconds, **_PSDS)
    return pd.Series([*(by_class[name] for name in names), overall], [*occurring, ""])


def _merged(events: list[Event], classes: list[str]) -> list[tuple[float, float, str]]:
    """Join the events of a class that touch, which PSDS does not allow."""
    merged: list[tuple[float, float, str]] = []
    for label, onset, offset in sorted(
        (str(classes.index(e.label)), e.onset, e.offset) for e in events
    ):
        if merged and merged[-1][2] == label and onset <= merged[-1][1] + _LEAST_SECONDS:
            onset, earlier, _ = merged.pop()
            offset = max(offset, earlier)
        merged.append((onset, max(offset, onset + _LEAST_SECONDS), label))
    return merged


def _shifted(files: Sequence[Heard]) -> list[Heard]:
    joined, rng = np.concatenate([file.steps for file in files]), np.random.default_rng(0)
    for column in joined.T:
        column[:] = np.roll(column, round(len(column) * rng.uniform(0.25, 0.75)))
    parts = np.split(joined, np.cumsum([len(file.steps) for file in files])[:-1])
    return [file._replace(steps=steps) for file, steps in zip(files, parts, strict=True)]
