"""The training recordings again, each put together from its tiles in the spool."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from weaksound.core.clips import Array
from weaksound.detector.linear.instances import Evidence
from weaksound.detector.linear.spool import Spool
from weaksound.models.base import TimedLabel


class Clip(NamedTuple):
    """One training recording."""

    fold: int
    tags: Array
    timed_labels: Sequence[TimedLabel]
    tiles: range
    """The numbers of its instances."""


class SpooledClips:
    """Rows are numbered through all clips, end to end."""

    def __init__(self, spool: Spool, evidence: Evidence, clips: list[Clip]) -> None:
        self._spool, self.evidence, self.clips = spool, evidence, clips
        self.lengths = np.array([spool.instances[clip.tiles[-1]].end for clip in clips])
        self._starts = np.append(0, self.lengths.cumsum())
        self.tags = np.stack([clip.tags for clip in clips])
        self.clip_of_row = np.arange(len(clips)).repeat(self.lengths)
        self.fold_of_row = np.array([clip.fold for clip in clips])[self.clip_of_row]

    def __iter__(self) -> Iterator[tuple[Clip, Array]]:
        """Yield each clip with its (rows, dimensions) vectors."""
        return ((clip, self._vectors(clip)) for clip in self.clips)

    def take(self, rows: Array) -> Array:
        """Return the vectors of some rows."""
        taken = np.empty((len(rows), self._spool.dimensions), np.float32)
        order = np.argsort(rows)
        for places in np.split(order, np.flatnonzero(np.diff(self.clip_of_row[rows[order]])) + 1):
            number = self.clip_of_row[rows[places[0]]]
            taken[places] = self._vectors(self.clips[number])[rows[places] - self._starts[number]]
        return taken

    def peaks_of_tiles(self, scores: Iterable[Array]) -> Array:
        """Return each instance's highest score, given each clip's (rows, classes) scores.

        Rows where a listener denied a class do not count for it.
        """
        peaks = np.zeros(self.evidence.known.shape, np.float32)
        for clip, of_clip in zip(self.clips, scores, strict=True):
            of_clip = of_clip.astype(np.float32)
            for timed in clip.timed_labels:
                if not timed.present:
                    of_clip[timed.start : timed.end, timed.label] = of_clip[:, timed.label].min()
            starts = [self._spool.instances[number].start for number in clip.tiles]
            peaks[clip.tiles] = np.maximum.reduceat(of_clip, starts)
        return peaks

    def _vectors(self, clip: Clip) -> Array:
        return np.concatenate([self._spool.vectors_of(number) for number in clip.tiles])
