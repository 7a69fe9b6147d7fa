"""Counting events by site and by hour of the clock, beside the time that was recorded."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from weaksound.core.decoder import Event
from weaksound.survey.calendar import Calendar

COLUMNS = ("class", "site", "day", "hour", "events", "event_seconds", "recorded_seconds")


class _Cell(NamedTuple):
    """One hour at one site. The recordings that have no time share an empty day and hour."""

    site: str
    day: str = ""
    hour: int | str = ""


class Activity:
    """An event counts in the hour of its onset, and its seconds in the hours that they fall in."""

    def __init__(self, calendar: Calendar) -> None:
        self._calendar = calendar
        self._recorded: dict[_Cell, float] = defaultdict(float)
        self._events: dict[tuple[str, _Cell], int] = defaultdict(int)
        self._seconds: dict[tuple[str, _Cell], float] = defaultdict(float)

    def add(
        self,
        site: str,
        start: datetime | None,
        usable: Iterable[tuple[float, float]],
        events: Iterable[Event],
    ) -> None:
        """Count a recording, of which these stretches are `usable`."""
        for begin, end in usable:
            for cell, part in self._by_hour(site, start, begin, end):
                self._recorded[cell] += part
        for onset, offset, label in events:
            parts = list(self._by_hour(site, start, onset, offset))
            self._events[label, parts[0][0]] += 1
            # A listener may have heard it in an hour of which the model could use nothing.
            self._recorded.setdefault(parts[0][0], 0)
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
                if not (count or self._recorded[cell]):
                    continue
                seconds = round(self._seconds.get((label, cell), 0), 3)
                found = ("", "") if label in unproven and not count else (count, seconds)
                yield label, *cell, *found, round(self._recorded[cell], 3)

    def recorded_by_day(self) -> dict[tuple[str, str], float]:
        """Return the seconds of each site and day, in order."""
        totals: dict[tuple[str, str], float] = defaultdict(float)
        for cell in sorted(self._recorded):
            totals[cell.site, cell.day] += self._recorded[cell]
        return totals

    def events_by_day(self) -> dict[tuple[str, str, str], int]:
        """Return the count of each class, site and day that has any."""
        totals: dict[tuple[str, str, str], int] = defaultdict(int)
        for (label, cell), count in self._events.items():
            totals[label, cell.site, cell.day] += count
        return totals

    def _by_hour(
        self, site: str, start: datetime | None, begin: float, end: float
    ) -> Iterator[tuple[_Cell, float]]:
        if start is None:
            yield _Cell(site), end - begin
            return
        for day, hour, seconds in self._calendar.hours(start, begin, end):
            yield _Cell(site, day, hour), seconds
