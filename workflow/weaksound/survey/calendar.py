"""The clock and the days of a survey's reports."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

_HOUR = 3600


@dataclass(frozen=True)
class Calendar:
    """Without `local_time`, each file keeps the offset that it has."""

    local_time: str | None = None
    day_starts: int = 0
    """The hour. A day has the date on which it began."""

    def time(self, start: datetime | None, seconds: float = 0) -> datetime | None:
        """Return what the clock shows some seconds into a recording."""
        return start and self._later(start, seconds)

    def day(self, start: datetime | None, seconds: float) -> str:
        """Return the day of that time, or "" if the recording has no time."""
        return self._day_of(self._later(start, seconds)) if start else ""

    def hours(self, start: datetime, begin: float, end: float) -> Iterator[tuple[str, int, float]]:
        """Yield each day and hour that a stretch of a recording lies in, with its seconds there."""
        first = self._later(start, 0)
        into_hour = 60 * first.minute + first.second + first.microsecond / 1e6
        number = int((begin + into_hour) // _HOUR)
        while True:
            hour_ends = (number + 1) * _HOUR - into_hour
            middle = self._later(start, hour_ends - _HOUR / 2)
            yield self._day_of(middle), middle.hour, min(end, hour_ends) - begin
            if end <= hour_ends:
                return
            begin, number = hour_ends, number + 1

    def _later(self, start: datetime, seconds: float) -> datetime:
        if not (self.local_time and start.tzinfo):
            return start + timedelta(seconds=seconds)
        # Added in UTC, since summer time may begin or end during a recording.
        instant = start.astimezone(UTC) + timedelta(seconds=seconds)
        return instant.astimezone(ZoneInfo(self.local_time))

    def _day_of(self, time: datetime) -> str:
        return (time - timedelta(hours=self.day_starts)).date().isoformat()
