"""The forms in which recorders write when a recording starts, in its name and in its header."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from typing import NamedTuple

NAME = "name"
CLOCK_PARTS = ("year", "month", "day", "hour", "minute", "second")

_YEAR, _SHORT_YEAR = r"(?<!\d)(?P<year>\d{4})", r"(?P<year>\d\d)"
_MONTH, _DAY = r"(?P<month>\d\d)", r"(?P<day>[ \d]\d)"
_HOUR, _MINUTE, _SECOND = (rf"(?P<{part}>\d\d)" for part in CLOCK_PARTS[3:])
_DIGITS = _HOUR + _MINUTE + _SECOND
_SPACED_DIGITS = rf"{_HOUR}[-_.:]?{_MINUTE}[-_.:]?{_SECOND}"
# Other numbers follow a time in a name too, so these two take only what can hardly be another.
_FRACTION = r"(?P<fraction>\.\d{1,6}(?![\dA-Y])|_\d{3}(?![^\W_])|\d{3,6}(?=[-+Z]))?(?!\d)"
_NAMED_OFFSET = (
    r"(?:(?P<offset>Z|_Z(?=\.)|[_ (]{0,2}(?:(?:UTC)?[-+](?:0\d|1[0-4])[:_]?(?:00|30|45)"
    r"|\+(?:0\d|1[0-4])-(?:00|30|45)"
    r"|(?:UTC[-+]|\+(?=\d\d))(?:0?\d|1[0-4])|UTC(?![-+]|_\d)))(?![^\W_]|\.\d))?"
)
_AFTER = _FRACTION + _NAMED_OFFSET
_STAMP = (
    rf"^{_YEAR}\D?{_MONTH}\D?{_DAY}[T ]{_HOUR}\D?{_MINUTE}\D?{_SECOND}(?P<fraction>[.,]\d+)?"
    r" ?(?P<offset>[-+Z].*)?"
)
_COMMENT = rf"Recorded at {_HOUR}:{_MINUTE}:{_SECOND}(?P<fraction>\.\d+)? {_DAY}/{_MONTH}/{_YEAR}"

FORMS = (
    # AudioMoth, Song Meter, Swift, BAR-LT (whose firmware 3.08 pads the day with a space)
    (NAME, rf"(?i){_YEAR}{_MONTH}{_DAY}[-_$T]{_DIGITS}{_AFTER}"),
    # Chorus, OwlSense
    (NAME, rf"(?i){_YEAR}[-_]{_MONTH}[-_]{_DAY}[-_ T]T?{_SPACED_DIGITS}{_AFTER}"),
    # SoundTrap, after its serial number
    (NAME, rf"(?<![^\W_])\d+\.{_SHORT_YEAR}{_MONTH}{_DAY}{_DIGITS}(?!\d)"),
    # Fourteen digits in a row
    (NAME, rf"(?i)(?<![^\W_])(?=20){_YEAR}{_MONTH}{_DAY}{_DIGITS}{_AFTER}"),
    # Early AudioMoths: the seconds since 1970, in hexadecimal. These are 2017 to 2029.
    # Data sets name their clips by such numbers too, but in lower case or with no letter.
    (NAME, r"^(?=\d*[A-F]|\d+\.WAV$)(?P<epoch>(?:5[89A-F]|6[0-9A-F])[0-9A-F]{6})\.(?i:wav|flac)$"),
    ("GUANO Timestamp", _STAMP),
    ("wamd timestamp", _STAMP),  # Wildlife Acoustics
    ("comment", rf"{_COMMENT} \((?P<offset>UTC[^)]*)\)"),  # AudioMoth
    ("comment", rf"{_COMMENT} (?P<offset>)by AudioMoth"),  # its first firmware knew only UTC
    ("recordingstart", _STAMP),  # BAR-LT's FLAC
    ("bext time", _STAMP),  # Zoom, Sound Devices, Tascam
)
"""Where a start may stand, and how it is written there. The more trusted come first."""
FIELDS = frozenset(field for field, _ in FORMS) - {NAME}
"""The headers that may hold a start."""

_OFFSET = re.compile(r"Z|(?:UTC)?(?:([+-])(0?\d|1[0-4])(?:[-:_]?([0-5]\d))?)?")
_YEARS = range(1900, 2100)
UNSET_CLOCK_YEAR = 1970


class Stated(NamedTuple):
    """The start that a name or a header gives; None if that is no valid date and time."""

    field: str
    start: datetime | None
    is_instant: bool = False
    """Whether it is in UTC whatever the recorder's clock showed."""


def zone_of(text: str) -> timezone:
    """Read a setting such as ``UTC``, ``UTC+2`` or ``UTC-03:30``."""
    if not text.startswith("UTC") or not _OFFSET.fullmatch(text):
        raise ValueError(
            f"should be like UTC, UTC+2 or UTC-03:30, not {text!r}. Give the offset that the "
            "recorders' clocks were set to, since they do not follow summer time"
        )
    return _zone(text)


def stated_starts(name: str, headers: Mapping[str, str]) -> list[Stated]:
    """Return what a file's name and each of its headers say, the more trusted first."""
    texts, found = {**headers, NAME: name}, dict[str, Stated]()
    for field, form in FORMS:
        if field in texts and field not in found and (match := re.search(form, texts[field])):
            parts = {part: text for part, text in match.groupdict().items() if text is not None}
            found[field] = Stated(field, start_from(parts), "epoch" in parts)
    return list(found.values())


def start_from(parts: Mapping[str, str]) -> datetime | None:
    """Put a start together from the parts that a form or a user's pattern names."""
    if "epoch" in parts:
        return datetime.fromtimestamp(int(parts["epoch"], 16), UTC)
    with suppress(ValueError, OverflowError):
        year, month, day, hour = (int(parts.get(part, "")) for part in CLOCK_PARTS[:4])
        minute, second = (int(parts.get(part, 0)) for part in CLOCK_PARTS[4:])
        if year < 100:
            year += 2000 if 1900 + year < UNSET_CLOCK_YEAR else 1900
        microsecond = int(parts.get("fraction", "").lstrip("._,").ljust(6, "0")[:6])
        zone = _zone(parts["offset"].strip("_ (").upper()) if "offset" in parts else None
        if year in _YEARS:
            return datetime(year, month, day, hour, minute, second, microsecond, zone)
    return None


def readings_of(text: str) -> list[datetime]:
    """Return the times that some digits can be, from the year down to the minute or second.

    Twelve digits may lack the seconds or the century, and for 2001 to 2012 both can be valid.
    """
    digits, first_run = re.sub(r"\D", "", text), re.findall(r"\d+|$", text)[0]
    readings = []
    for year_digits, lengths, first_runs in ((4, (12, 14), (4, 8, 12, 14)), (2, (12,), (2, 6, 12))):
        if len(digits) in lengths:
            numbers = [digits[:year_digits], *re.findall("..", digits[year_digits:])]
            if start := start_from(dict(zip(CLOCK_PARTS, numbers, strict=False))):
                is_likely = len(first_run) in first_runs and start.year >= UNSET_CLOCK_YEAR
                readings.append((start, is_likely))
    return [start for start, is_likely in readings if is_likely] or [s for s, _ in readings[:1]]


def _zone(text: str) -> timezone:
    if not (match := _OFFSET.fullmatch(text)):
        raise ValueError(f"{text} is no offset from UTC")
    offset = timedelta(hours=int(match[2] or 0), minutes=int(match[3] or 0))
    return timezone(-offset if match[1] == "-" else offset)
