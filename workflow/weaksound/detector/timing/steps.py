"""A model's scores of a stretch of a recording, looked up by time."""

from typing import NamedTuple

import numpy as np

from weaksound.core.clips import Array
from weaksound.core.grid import Grid
from weaksound.core.scores import Scores


class Steps(NamedTuple):
    """(steps, classes) scores for the seconds from `start` to `end`."""

    scores: Array
    grid: Grid
    start: float
    end: float

    @classmethod
    def of(cls, scores: Scores, clip: int, start: float, end: float) -> "Steps":
        """Return the steps of a clip that was cut from its recording at `start`."""
        assert scores.steps is not None, "the model gives no times"
        return cls(
            scores.steps[clip], scores.row_grid.since(start).every(scores.stride), start, end
        )

    def at(self, times: Array, columns: Array | int, reach: float = 0) -> Array:
        """Return some classes' scores at each time, or their best within `reach` of it."""
        shifts = {-reach, -reach / 2, 0, reach / 2, reach}
        found = [self.scores[self._steps_at(times + shift)][:, columns] for shift in shifts]
        return np.asarray(np.max(found, axis=0))

    def peaks(self, start: float, end: float) -> Array:
        """Return each class's best score between two times."""
        first, last = self._steps_at(np.array([start, end]))
        return np.asarray(self.scores[first : last + 1].max(axis=0))

    def covers(self, start: float, end: float) -> bool:
        """Return whether any of that time lies in the stretch."""
        return start < self.end and end > self.start

    def _steps_at(self, times: Array) -> Array:
        steps = (times - self.grid.onsets(np.zeros(1))) // self.grid.step
        return np.asarray(steps.astype(int).clip(0, len(self.scores) - 1))
