"""The moments at which a class is likeliest, also below its threshold."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

import numpy as np

from weaksound.core.decoder import Decoder, Detection
from weaksound.core.peaks import is_peak
from weaksound.detector.timing.steps import Steps
from weaksound.labels.label import VERDICT_SECONDS
from weaksound.survey.calendar import Calendar

SAME_SOUND_SECONDS = 3
"""Peaks that are nearer than this are taken for one sound."""
BOX_SECONDS = 2 * VERDICT_SECONDS
"""What one answer is about."""
MOST_TRIES = 9
"""A day is given up after so many of its sounds have been denied."""
_LEAST_SHARE = 0.01
"""Of its threshold. Below that a moment is not likely, unless its class is in doubt."""
_HALF_DAY_SECONDS = 12 * 3600


class Peak(NamedTuple):
    """A moment of one recording."""

    label: str
    seconds: float
    score: float


class SiteDay(NamedTuple):
    """One class at one site on one day. Recordings with no time share the day ""."""

    label: str
    site: str
    day: str


class Placed(NamedTuple):
    """A recording of the survey."""

    path: str
    recording: str
    """Its id."""
    seconds: float
    site: str
    start: datetime | None


class Candidate(NamedTuple):
    """A peak, and where it lies."""

    score: float
    path: str
    seconds: float


def best_peaks(
    steps: Steps, decoder: Decoder, found: Iterable[Detection] = (), count: int = MOST_TRIES
) -> list[Peak]:
    """Return the likely moments of each class that may be among the `count` best of their day.

    The events that were `found` are likely.
    """
    least = np.where(decoder.doubtful, 1e-12, _LEAST_SHARE * decoder.thresholds)
    is_likely = steps.scores > least
    # Where steps are as long as a box, a sound may lie beside its peak's box, so each step counts.
    if steps.grid.step < BOX_SECONDS:
        is_apart = is_peak(steps.scores, steps.grid.step, SAME_SOUND_SECONDS)
        # A no on one detection leaves its neighbour standing, so that must be heard too.
        is_found = is_peak(steps.scores, steps.grid.step, BOX_SECONDS)
        is_likely &= is_apart | (is_found & (steps.scores >= decoder.thresholds))
    rows, columns = np.nonzero(is_likely)
    times = np.minimum(steps.grid.centres(rows), steps.end).round(2).tolist()
    of_class = defaultdict(list)
    for column, time, score in zip(columns, times, steps.scores[rows, columns], strict=True):
        of_class[decoder.classes[column]].append((float(f"{score:.4g}"), time))
    # A timing network may find events where the steps have no peak.
    without = [detection for detection in found if detection.event.label not in of_class]
    for (onset, offset, label), score in without:
        of_class[label].append((score, round((onset + offset) / 2, 2)))
    return [
        Peak(label, time, score)
        for label, moments in of_class.items()
        for score, time in sorted(_best_of_any_day(moments, count), reverse=True)
    ]


def _best_of_any_day(moments: list[tuple[float, float]], count: int) -> set[tuple[float, float]]:
    """Return the (score, seconds) that are among the best of a day, wherever the days begin.

    A day covers the start or the end of every half day that it touches. So it is enough to keep
    those that are among the best so far, going through each half day forwards and backwards.
    """
    if len(moments) <= count:
        return set(moments)
    half_days = defaultdict(list)
    for moment in sorted(moments, key=lambda moment: moment[1]):
        half_days[moment[1] // _HALF_DAY_SECONDS].append(moment)
    kept = set()
    for in_order in half_days.values():
        for sweep in (in_order, in_order[::-1]):
            best: list[tuple[float, float]] = []
            for moment in sweep:
                heapq.heappush(best, moment)
                if len(best) <= count or heapq.heappop(best) != moment:
                    kept.add(moment)
    return kept


class Candidates:
    """Keeps the best `count` of each site-day, and the recordings that it has been shown."""

    def __init__(self, calendar: Calendar, count: int = MOST_TRIES) -> None:
        self.calendar, self._count = calendar, count
        self.files: dict[str, Placed] = {}
        self.missing: list[Placed] = []
        """What was heard in these still holds, but nobody can hear them again."""
        self.of_day: dict[SiteDay, list[Candidate]] = defaultdict(list)
        """Each is a heap."""

    def add(self, file: Placed, peaks: Iterable[Peak]) -> None:
        """Take in one recording."""
        self.files[file.path] = file
        for label, seconds, score in peaks:
            heap = self.of_day[self.day_of(file, label, seconds)]
            heapq.heappush(heap, Candidate(score, file.path, seconds))
            if len(heap) > self._count:
                heapq.heappop(heap)

    def day_of(self, file: Placed, label: str, seconds: float) -> SiteDay:
        """Return the site-day that a moment belongs to."""
        return SiteDay(label, file.site, self.calendar.day(file.start, seconds))
