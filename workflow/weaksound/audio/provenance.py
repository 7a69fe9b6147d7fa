"""Where and when a recording was made, from its path, its header and the user's settings."""

import os
import re
import unicodedata
from collections.abc import Mapping
from datetime import datetime, timedelta, timezone
from pathlib import PurePath, PurePosixPath
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field

from weaksound.audio.sites import site_of
from weaksound.audio.start_times import (
    CLOCK_PARTS,
    NAME,
    UNSET_CLOCK_YEAR,
    Stated,
    readings_of,
    start_from,
    stated_starts,
    zone_of,
)
from weaksound.core.section import Section

PATTERN_PARTS = ("site", "time", *CLOCK_PARTS)
"""The parts of a corpus's `pattern` that describe the files of its archive."""

_SLACK = timedelta(seconds=5)
"""A recorder names a file a moment before it starts to fill it."""
_CENTURY_SECONDS = 100 * 366 * 86_400
_ALL_SITES = "*"


def _checked_offset(text: str) -> str:
    zone_of(text)
    return text


Offset = Annotated[str, AfterValidator(_checked_offset)]


class Clock(Section):
    """How to correct a recorder that was set wrongly."""

    timezone: Offset | None = None
    """The offset that its clock really showed, whatever its files state."""
    add_seconds: Annotated[float, Field(ge=-_CENTURY_SECONDS, le=_CENTURY_SECONDS)] = 0


class Provenance(NamedTuple):
    """A recording's site and its start, and what is odd about them."""

    site: str
    start: datetime | None
    notes: list[str]


def provenance_of(
    path: str,
    root: str | os.PathLike[str],
    headers: Mapping[str, str],
    pattern: str | None = None,
    zone: timezone | None = None,
    clocks: Mapping[str, Clock] | None = None,
) -> Provenance:
    """Describe the file at `path` below `root`. A start has an offset only if that is known.

    What `pattern` finds takes the place of the site, and of the time in the file's name. `zone`
    is for a file that states no offset, and `clocks` overrule one that does.
    """
    parts, notes = {}, []
    if pattern:
        if match := re.search(pattern, unicodedata.normalize("NFC", path)):
            parts = {name: text for name, text in match.groupdict().items() if text}
        else:
            notes.append("its path misses the pattern")
    stated = stated_starts(PurePosixPath(path).name, headers)
    if not parts.keys().isdisjoint(("time", "year")):
        stated = _with_pattern(parts, stated, notes)
    start = _agreed_start(stated, zone, notes)

    known = None if start is None or start.year == UNSET_CLOCK_YEAR else start
    site = parts.get("site") or site_of(PurePosixPath(path), PurePath(os.path.abspath(root)), known)
    fitting = [clocks[key] for key in clock_keys(path, site) if key in clocks] if clocks else []
    if start:
        start = _on_clock(start, zone, fitting[0] if fitting else Clock(), notes)
    if start and start.year == UNSET_CLOCK_YEAR:
        return Provenance(site, None, [*notes, "the recorder's clock was not set"])
    return Provenance(site, start, notes)


def clock_keys(path: str, site: str) -> list[str]:
    """Return the keys of `clocks` that apply to a file. The first that is given counts."""
    keys = [*map(str, PurePosixPath(path).parents[:-1]), site, _ALL_SITES]
    return [unicodedata.normalize("NFC", key) for key in keys]


def _with_pattern(parts: dict[str, str], stated: list[Stated], notes: list[str]) -> list[Stated]:
    """Put the pattern's time in the name's place. If they are one, it keeps the name's offset."""
    if "time" in parts:
        readings = readings_of(parts["time"])
    else:
        readings = list(filter(None, [start_from(parts)]))
    clocks = [found.start.replace(microsecond=0, tzinfo=None) for found in stated if found.start]
    readings = [reading for reading in readings if reading in clocks] or readings
    if len(readings) > 1:
        notes.append(f"its time may also be {readings[1]}; name the year's digits in the pattern")
    start = next(iter(readings), None)
    named = next((found.start for found in stated if found.field == NAME), None)
    if start and named and abs(named.replace(tzinfo=None) - start) < timedelta(minutes=1):
        start = start.replace(microsecond=named.microsecond, tzinfo=named.tzinfo)
    return [Stated(NAME, start), *(found for found in stated if found.field != NAME)]


def _agreed_start(stated: list[Stated], zone: timezone | None, notes: list[str]) -> datetime | None:
    """Return the most trusted start, with what the others add to it. Note those that differ."""
    for found in stated:
        if found.start is None:
            where = "path" if found.field == NAME else found.field
            notes.append(f"its {where} holds no valid date and time")
    valid = [(found, found.start) for found in stated if found.start]
    if not valid:
        return None
    # Someone who knew better has replaced the time of a clock that was not set.
    valid = [(found, time) for found, time in valid if time.year != UNSET_CLOCK_YEAR] or valid
    (first, start), *others = valid

    with_offset = next((time for _, time in others if time.tzinfo), None)
    if first.is_instant and (with_offset or zone):
        start = start.astimezone(with_offset.tzinfo if with_offset else zone)
    elif with_offset and not start.tzinfo:
        is_renamed = zone and _agree(start.replace(tzinfo=zone), with_offset)
        start = start.replace(tzinfo=zone if is_renamed else with_offset.tzinfo)
    for found, time in others:
        if not _agree(start, time):
            notes.append(f"its {found.field} says {time}, but its {first.field} is used")
        elif time.second == start.second and not start.microsecond:
            start = start.replace(microsecond=time.microsecond)
    return start


def _agree(start: datetime, other: datetime) -> bool:
    """Compare two instants; or two readings of a clock, if one has no offset."""
    if not (start.tzinfo and other.tzinfo):
        start, other = start.replace(tzinfo=None), other.replace(tzinfo=None)
    return abs(start - other) <= _SLACK


def _on_clock(start: datetime, zone: timezone | None, clock: Clock, notes: list[str]) -> datetime:
    """Apply the user's settings to the start that a file states."""
    if clock.timezone:
        zone = zone_of(clock.timezone)
        if start.tzinfo and start.tzinfo != zone:
            notes.append(f"it states {start.tzinfo}, which clocks replaces by {zone}")
        start = start.replace(tzinfo=zone)
    elif not start.tzinfo:
        start = start.replace(tzinfo=zone)
    elif zone and start.tzinfo != zone:
        notes.append(f"it states {start.tzinfo}, so the timezone {zone} is not used")
    if clock.add_seconds:
        notes.append(f"clocks moves its time by {clock.add_seconds:+.12g} s")
        start += timedelta(seconds=clock.add_seconds)
    return start
