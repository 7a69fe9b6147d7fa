"""From the runs of frames that single passages hold to the candidates of a recording."""

from collections.abc import Iterable
from typing import NamedTuple

from weaksound.core.candidates import Candidates
from weaksound.detector.timing.passages import Passage


class Piece(NamedTuple):
    """The frames `start` to `end` of a passage hold one sound of the class `column`."""

    start: int
    end: int
    column: int
    score: float


class Collector:
    """Takes each passage's pieces in turn, and joins those of a sound that crosses between two."""

    def __init__(self) -> None:
        self._rows: list[list[float]] = []
        self._unfinished: dict[int, list[float]] = {}

    def add(self, passage: Passage, pieces: Iterable[Piece]) -> None:
        """Keep what lies in the passage's core."""
        core, unfinished = passage.core, {}
        for start, end, column, score in pieces:
            if end <= core.start or start >= core.stop:
                continue
            # A frame stands for half a hop to either side of its middle.
            onset, offset = (
                (passage.first + frame - 0.5) * passage.hop
                for frame in (max(start, core.start), min(end, core.stop))
            )
            row = self._unfinished.get(column) if start <= core.start else None
            if row is not None and row[1] == onset:
                row[1], row[3] = offset, max(row[3], score)
            else:
                self._rows.append(row := [onset, offset, column, score])
            if end > core.stop:
                unfinished[column] = row
        self._unfinished = unfinished

    def candidates(self) -> Candidates:
        """Return all that was added."""
        return Candidates.of(self._rows)
