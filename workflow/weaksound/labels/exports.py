"""The tables of tools that write times in a way of their own, turned into plain ones."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from weaksound.core.errors import InputError
from weaksound.labels.cells import is_nothing, number_of
from weaksound.labels.columns import layout_of
from weaksound.labels.layouts import LAYOUTS
from weaksound.labels.sheet import Sheet

_SAMPLES = re.compile(r"([1-9]\d*) ?Hz", re.IGNORECASE)
_UNNAMED = re.compile(r"Marker \d+")
_DATE_AND_SECONDS = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?")


def make_plain(sheet: Sheet) -> None:
    """Give each event of a timed table an onset, and an offset or a duration."""
    layout = layout_of(sheet)
    for name, rewrite in _REWRITES.items():
        if layout is LAYOUTS[name]:
            rewrite(sheet)


def _drop_unheard_classes(sheet: Sheet) -> None:
    """DAS keeps a class that has no event as a row with no start, and a stop of 0 or none."""
    name, start, stop = _columns(sheet, "name", "start_seconds", "stop_seconds")
    for _, cells in sheet.rows:
        if is_nothing(cells[start]) and (is_nothing(cells[stop]) or number_of(cells[stop]) == 0):
            cells[name] = cells[start] = cells[stop] = ""


def _read_markers(sheet: Sheet) -> None:
    """Audition numbers a marker that is given no name, whose class is then in its description."""
    if (description := sheet.find("description")) is not None:
        (name,) = _columns(sheet, "name")
        for _, cells in sheet.rows:
            if _UNNAMED.fullmatch(cells[name]) and cells[description]:
                cells[name] = cells[description]
    _count_in_seconds(sheet)


def _count_in_seconds(sheet: Sheet) -> None:
    """Audition writes times as its ruler shows them: decimal, in samples, or in frames or beats."""
    unit, *times = _columns(sheet, "time_format", "start", "duration")
    for line, cells in sheet.rows:
        rate = _SAMPLES.fullmatch(cells[unit])
        if rate and all(cells[index].isdecimal() for index in times):
            for index in times:
                cells[index] = f"{float(cells[index]) / float(rate[1]):.6f}"
        elif cells[unit].casefold() != "decimal":
            raise InputError(
                f"{sheet.path}, line {line}: its times cannot be read as '{cells[unit]}'; set "
                "Audition's time display to Decimal, and export the markers again"
            )


def _add_durations(sheet: Sheet) -> None:
    """Chirpity gives a detection's end only by the clock."""
    if "duration" in sheet.keys:
        return
    clocks = _columns(sheet, "detection_start", "detection_end")
    for line, cells in sheet.rows:
        start, end = (_clock_of(cells[index], f"{sheet.path}, line {line}") for index in clocks)
        seconds = (end - start).total_seconds()
        # Its clock follows summer time, so a detection may end an hour off.
        if (start.minute, end.minute) == (59, 0):
            seconds %= 3600
        if seconds < 0:
            raise InputError(f"{sheet.path}, line {line}: it ends before it starts; correct it")
        cells.append(f"{seconds:.6f}")
    sheet.header.append("duration")
    del sheet.keys  # it is cached


def _clock_of(cell: str, source: str) -> datetime:
    if _DATE_AND_SECONDS.fullmatch(cell):
        with suppress(ValueError):
            return datetime.fromisoformat(cell)
    raise InputError(
        f"{source}: '{cell}' is no time like 2024-05-01 02:00:03.500; give the table as Chirpity "
        "wrote it, since a spreadsheet may drop the seconds"
    )


def _columns(sheet: Sheet, *names: str) -> list[int]:
    return [index for name in names if (index := sheet.find(name)) is not None]


_REWRITES: dict[str, Callable[[Sheet], None]] = {
    "DAS": _drop_unheard_classes,
    "Audition": _read_markers,
    "Chirpity": _add_durations,
}
