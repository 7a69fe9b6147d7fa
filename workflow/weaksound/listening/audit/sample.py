"""An audit's sample: the moments with the lowest lots in each stratum, and the strata's sizes."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from weaksound.core.clips import Array
from weaksound.core.storage import write_text
from weaksound.labels.hearings import judged_sounds
from weaksound.labels.label import VERDICT_SECONDS, Label
from weaksound.listening.audit.moments import DETECTED, MOST_ASKED, Moments
from weaksound.store.recording import Recording

SCORE_BINS = 1000
_OF_A_RECORDING = {"path": object, "length": float, "recording": object}
_OF_A_MOMENT = {
    "column": int,
    "stratum": int,
    "lot": float,
    "path_lot": float,
    "seconds": float,
    "score": float,
}
_COLUMNS = _OF_A_RECORDING | _OF_A_MOMENT
_LOTS = ("lot", "path_lot")


@dataclass
class Sample:
    """Those of several parts of an archive add up to that of the whole."""

    moments: pd.DataFrame
    """Those with the lowest lots of either kind, each with the facts of its recording."""
    sizes: Array
    """(classes, strata)."""
    event_scores: Array
    """(classes, `SCORE_BINS`): how many events have each score."""

    @classmethod
    def empty(cls, classes: int) -> "Sample":
        """Return that of no files."""
        moments = pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)
        return cls(
            moments,
            np.zeros((classes, len(MOST_ASKED)), int),
            np.zeros((classes, SCORE_BINS), int),
        )

    def add(self, files: list[tuple[Recording, Moments]]) -> None:
        """Take in the moments of some recordings."""
        new = Moments(*map(np.concatenate, zip(*(moments for _, moments in files), strict=True)))
        np.add.at(self.sizes, (new.columns, new.strata), 1)
        is_event = new.strata == DETECTED
        np.add.at(self.event_scores, (new.columns[is_event], bin_of(new.scores[is_event])), 1)
        numbers = np.repeat(range(len(files)), [len(moments.lots) for _, moments in files])
        lowest = _lowest(pd.DataFrame(dict(zip(_OF_A_MOMENT, new, strict=True)), numbers))
        rows = [(facts.path, facts.seconds, facts.id) for facts, _ in files]
        self._keep(lowest.join(pd.DataFrame(rows, columns=list(_OF_A_RECORDING))))

    def save(self, path: Path) -> None:
        """Write it as JSON."""
        counts = self.sizes.tolist(), self.event_scores.tolist()
        write_text(path, json.dumps([self.moments.to_dict("list"), *counts]))

    @classmethod
    def load(cls, paths: Iterable[Path], classes: int) -> "Sample":
        """Return the sum of some saved ones."""
        total = cls.empty(classes)
        for path in paths:
            moments, sizes, event_scores = json.loads(path.read_bytes())
            total._keep(pd.DataFrame(moments))
            total.sizes += sizes
            total.event_scores += event_scores
        return total

    def answered(self, answers: list[Label], classes: list[str]) -> pd.DataFrame:
        """Return the sample by lot, with each moment's `answer`: 1, 0 or NaN.

        It is the nearest one within the box, since a moment of a retrained model may lie a step
        from where it was asked about. An audit goes on with the kind of lots that it began with:
        that under which its answers come sooner.
        """
        given: dict[tuple[str, str], dict[float, bool]] = defaultdict(dict)
        for sound in judged_sounds(label._replace(name=label.name.casefold()) for label in answers):
            label = sound.verdict
            given[label.recording, label.name][label.moment] = bool(label.present)

        def answer(recording: str, column: int, seconds: float) -> float:
            near = given.get((recording, classes[column].casefold()), {})
            nearest = min(near, key=lambda at: abs(at - seconds), default=np.inf)
            return near[nearest] if abs(nearest - seconds) <= VERDICT_SECONDS else np.nan

        places = self.moments[["recording", "column", "seconds"]].itertuples(index=False)
        moments = self.moments.assign(answer=np.array([answer(*place) for place in places], float))
        is_answered = moments["answer"].notna()
        lot = min(_LOTS, key=lambda lot: np.log1p(_ranks(moments, lot)[is_answered]).sum())
        return moments[_is_among_lowest(moments, lot)].sort_values(lot)

    def _keep(self, more: pd.DataFrame) -> None:
        self.moments = _lowest(pd.concat([self.moments, more.astype(_COLUMNS)], ignore_index=True))


def _ranks(moments: pd.DataFrame, lot: str) -> pd.Series:
    """Return each moment's place in its stratum, from 0."""
    return moments.groupby(["column", "stratum"])[lot].rank(method="first") - 1


def _is_among_lowest(moments: pd.DataFrame, lot: str) -> Array:
    return np.asarray(_ranks(moments, lot).to_numpy() < MOST_ASKED[moments["stratum"]])


def _lowest(moments: pd.DataFrame) -> pd.DataFrame:
    return moments[np.logical_or(*(_is_among_lowest(moments, lot) for lot in _LOTS))]


def bin_of(scores: Array) -> Array:
    """Return the bins of `Sample.event_scores`. Bin i holds the scores from i / `SCORE_BINS` up."""
    return np.asarray((scores * SCORE_BINS).astype(int).clip(0, SCORE_BINS - 1))
