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
from weaksound.labels.answers import Answer
from weaksound.labels.facts import VERDICT_SECONDS
from weaksound.listening.audit.moments import DETECTED, MOST_ASKED, Moments

SCORE_BINS = 1000
_COLUMNS = {
    "path": object,
    "column": int,
    "stratum": int,
    "lot": float,
    "seconds": float,
    "score": float,
}


@dataclass
class Sample:
    """Those of several parts of an archive add up to that of the whole."""

    moments: pd.DataFrame
    """Path, column, stratum, lot, seconds and score; by lot."""
    sizes: Array
    """(classes, strata)."""
    event_scores: Array
    """(classes, `SCORE_BINS`): how many events have each score."""
    recordings: list[tuple[str, float, str]]
    """The path, seconds and digest of each file that was scored."""

    @classmethod
    def empty(cls, classes: int) -> "Sample":
        """Return that of no files."""
        moments = pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)
        return cls(
            moments,
            np.zeros((classes, len(MOST_ASKED)), int),
            np.zeros((classes, SCORE_BINS), int),
            [],
        )

    def add(self, files: list[tuple[str, Moments]]) -> None:
        """Take in the moments of some files, by their paths."""
        paths = np.repeat(
            np.array([path for path, _ in files], object), [len(own.lots) for _, own in files]
        )
        new = Moments(*map(np.concatenate, zip(*(own for _, own in files), strict=True)))
        np.add.at(self.sizes, (new.columns, new.strata), 1)
        is_event = new.strata == DETECTED
        np.add.at(self.event_scores, (new.columns[is_event], bin_of(new.scores[is_event])), 1)
        self._keep_lowest(pd.DataFrame(dict(zip(_COLUMNS, (paths, *new), strict=True))))

    def save(self, path: Path) -> None:
        """Write it as JSON."""
        counts = self.sizes.tolist(), self.event_scores.tolist()
        write_text(path, json.dumps([self.moments.to_dict("list"), *counts, self.recordings]))

    @classmethod
    def load(cls, paths: Iterable[Path], classes: int) -> "Sample":
        """Return the sum of some saved ones."""
        total = cls.empty(classes)
        for path in paths:
            moments, sizes, event_scores, recordings = json.loads(path.read_bytes())
            total._keep_lowest(pd.DataFrame(moments))
            total.sizes += sizes
            total.event_scores += event_scores
            total.recordings += recordings
        return total

    def answered(self, answers: list[Answer], classes: list[str]) -> pd.DataFrame:
        """Return the moments with their `answer`: 1, 0 or NaN, from the nearest one within the box.

        A moment of a retrained model may lie a step from where it was asked about.
        """
        given: dict[tuple[str | None, str], dict[float, bool]] = defaultdict(dict)
        for own in answers:  # of two on one moment, the later counts
            given[own.in_archive, own.verdict.label.casefold()][own.verdict.seconds] = (
                own.verdict.present
            )

        def answer(path: str, column: int, seconds: float) -> float:
            own = given.get((path, classes[column].casefold()), {})
            nearest = min(own, key=lambda at: abs(at - seconds), default=np.inf)
            return own[nearest] if abs(nearest - seconds) <= VERDICT_SECONDS else np.nan

        places = self.moments[["path", "column", "seconds"]].itertuples(index=False)
        return self.moments.assign(answer=np.array([answer(*place) for place in places], float))

    def _keep_lowest(self, more: pd.DataFrame) -> None:
        both = pd.concat([self.moments, more.astype(_COLUMNS)], ignore_index=True).sort_values(
            "lot"
        )
        ranks = both.groupby(["column", "stratum"]).cumcount()
        self.moments = both[ranks < MOST_ASKED[both["stratum"]]]


def bin_of(scores: Array) -> Array:
    """Return the bins of `Sample.event_scores`. Bin i holds the scores from i / `SCORE_BINS` up."""
    return np.asarray((scores * SCORE_BINS).astype(int).clip(0, SCORE_BINS - 1))
