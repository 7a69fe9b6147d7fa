"""When in a recording each row of features, or each step of scores, lies."""

from typing import NamedTuple

import numpy as np

from weaksound.core.clips import Array


class Grid(NamedTuple):
    """Row ``i`` describes the `window` seconds that begin at ``start + i * step``.

    Windows may overlap, so each row stands for the `step` seconds in the middle of its window.
    """

    start: float
    step: float
    window: float

    @classmethod
    def of_step(cls, step: float) -> "Grid":
        """Return the grid whose windows follow one another from the recording's start."""
        return cls(0, step, step)

    @classmethod
    def centred(cls, step: float, window: float) -> "Grid":
        """Return the grid whose rows stand for those same times, but hear a window around them."""
        return cls(-(window - step) / 2, step, window)

    def every(self, stride: int) -> "Grid":
        """Return the grid whose rows each sum up `stride` rows of this one."""
        return Grid(self.start, stride * self.step, self.window + (stride - 1) * self.step)

    def row_at(self, seconds: float) -> int:
        """Return the row with which a stretch that begins at this time begins."""
        return int(seconds // self.step)

    def since(self, seconds: float) -> "Grid":
        """Return the grid of the rows from `row_at` on."""
        return self._replace(start=self.start + self.row_at(seconds) * self.step)

    def onsets(self, rows: Array) -> Array:
        """Return when the time that each of the numbered `rows` stands for begins."""
        first_onset = self.start + (self.window - self.step) / 2
        return np.asarray(first_onset + rows * self.step)

    def centres(self, rows: Array) -> Array:
        """Return the middle of the window of each of the numbered `rows`."""
        return self.onsets(rows + 0.5)
