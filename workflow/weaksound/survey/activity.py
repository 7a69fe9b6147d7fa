"""Counting events by site and by hour of the clock, beside the time that was recorded."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from weaksound.core.decoder import Event

COLUMNS = ("class", "site", "day", "hour", "events", "event_seconds", "recorded_seconds")
_HOUR = 3600


class _Cell(NamedTuple):
    """One hour at one site. The recordings that have no time share an empty day and hour."""

    site: str
    day: str = ""
    hour: int | str = ""


class Activity:
    """An event counts in the hour of its onset, and its seconds in the hours that they fall in."""

    def __init__(self) -> None:
        self._recorded: dict[_Cell, float] = defaultdict(float)
        self._events: dict[tuple[str, _Cell], int] = defaultdict(int)
        self._seconds: dict[tuple[str, _Cell], float] = defaultdict(float)

    def add(
        self, site: str, start: datetime | None, seconds: float, events: Iterable[Event]
    ) -> None:
        """Count a recording of this many `seconds`."""
        for cell, part in _by_hour(site, start, 0, seconds):
            self._recorded[cell] += part
        for onset, offset, label in events:
            parts = list(_by_hour(site, start, min(onset, seconds), min(offset, seconds)))
            self._events[label, parts[0][0]] += 1
            for cell, part in parts:
                self._seconds[label, cell] += part

    def rows(self, classes: list[str], unproven: list[str]) -> Iterator[tuple[object, ...]]:
        """Yield `COLUMNS` for every class in every recorded hour.

        A class that is `unproven` was not looked for, so its counts are empty and not zero.
        """
        cells = sorted(self._recorded)
        for label in classes:
            for cell in cells:
                count = self._events.get((label, cell), 0)
                seconds = round(self._seconds.get((label, cell), 0), 3)
                found = ("", "") if label in unproven else (count, seconds)
                yield label, *cell, *found, round(self._recorded[cell], 3)


def _by_hour(
    site: str, start: datetime | None, begin: float, end: float
) -> Iterator[tuple[_Cell, float]]:
    """Yield the hours that a stretch of a recording lies in, each with its seconds there."""
    if start is None:
        yield _Cell(site), end - begin
        return
    into_hour = 60 * start.minute + start.second
    first_hour, begin, end = (
        start - timedelta(seconds=into_hour),
        begin + into_hour,
        end + into_hour,
    )
    number = int(begin // _HOUR)
    while True:
        hour = first_hour + timedelta(hours=number)
        hour_ends = (number + 1) * _HOUR
        yield _Cell(site, hour.date().isoformat(), hour.hour), min(end, hour_ends) - begin
        if end <= hour_ends:
            return
        begin, number = hour_ends, number + 1
