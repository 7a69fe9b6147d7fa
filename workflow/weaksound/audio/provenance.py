"""Where and when a recording was made, as far as its path says."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, timezone
from pathlib import PurePosixPath
from typing import NamedTuple

CLOCK_PARTS = ("year", "month", "day", "hour", "minute", "second")
PATTERN_PARTS = ("site", "time", *CLOCK_PARTS)
"""The parts of a corpus's `pattern` that describe the files of its archive."""

# AudioMoth writes 20240501_063000.WAV. Song Meter adds a prefix, and may have $ in the middle.
_DATE_AND_TIME = re.compile(r"(?<!\d)(\d{8})[_$T](\d{6})(?!\d)")
# Early AudioMoths write the seconds since 1970 in UTC, in hexadecimal. These are 2017 to 2029.
_HEXADECIMAL_SECONDS = re.compile(r"(5[89A-F]|6[0-9A-F])[0-9A-F]{6}\.WAV")
_OFFSET = re.compile(r"UTC(?:([+-])(0?\d|1[0-4])(?::([0-5]\d))?)?")
_UNSET_CLOCK_YEAR = 1970
_DIGITS_OF_A_TIME = {12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}


class Provenance(NamedTuple):
    """A recording's site and its start, and what is odd about its name."""

    site: str
    start: datetime | None
    notes: list[str]


def zone_of(text: str) -> timezone:
    """Read a time zone such as ``UTC``, ``UTC+2`` or ``UTC-03:30``."""
    if not (match := _OFFSET.fullmatch(text)):
        raise ValueError(
            f"should be like UTC, UTC+2 or UTC-03:30, not {text!r}. Give the offset that the "
            "recorders' clocks were set to, since they do not follow summer time"
        )
    offset = timedelta(hours=int(match[2] or 0), minutes=int(match[3] or 0))
    return timezone(-offset if match[1] == "-" else offset)


def provenance_of(
    path: str, folder_name: str, pattern: str | None = None, zone: timezone | None = None
) -> Provenance:
    """Describe the file at `path` below a folder. A start has a zone only if that is known.

    The site is the first folder of `path`, or `folder_name` if it has none. What `pattern` finds
    takes the place of that, and of the time in a recorder's file name.
    """
    folders, parts, notes = PurePosixPath(path).parts[:-1], {}, []
    if pattern:
        if match := re.search(pattern, unicodedata.normalize("NFC", path)):
            parts = {name: text for name, text in match.groupdict().items() if text}
        else:
            notes.append("its path misses the pattern")
    site = parts.get("site") or (folders[0] if folders else folder_name)
    try:
        start = _start_of(PurePosixPath(path).name, parts)
    except ValueError:
        return Provenance(site, None, [*notes, "its path holds no valid date and time"])
    if start and start.year == _UNSET_CLOCK_YEAR:
        return Provenance(site, None, [*notes, "the recorder's clock was not set"])
    if start and zone:
        start = start.astimezone(zone) if start.tzinfo else start.replace(tzinfo=zone)
    return Provenance(site, start, notes)


def _start_of(name: str, parts: dict[str, str]) -> datetime | None:
    if "time" in parts:
        return _from_digits(re.sub(r"\D", "", parts["time"]))
    if "year" in parts:
        year, month, day, hour = (int(parts.get(part, "")) for part in CLOCK_PARTS[:4])
        minute, second = (int(parts.get(part, 0)) for part in CLOCK_PARTS[4:])
        return datetime(year + 2000 if year < 100 else year, month, day, hour, minute, second)
    if match := _DATE_AND_TIME.search(name):
        return _from_digits(match[1] + match[2])
    if _HEXADECIMAL_SECONDS.fullmatch(name):
        return datetime.fromtimestamp(int(name[:8], 16), UTC)
    return None


def _from_digits(digits: str) -> datetime:
    if len(digits) not in _DIGITS_OF_A_TIME:
        raise ValueError(f"{digits} is no date and time")
    return datetime.strptime(digits, _DIGITS_OF_A_TIME[len(digits)])
