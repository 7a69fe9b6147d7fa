"""From a text table or a workbook, as a person saved it, to a header and rows of text."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from weaksound.core.errors import InputError
from weaksound.core.tables import restore_text
from weaksound.core.text import read_text
from weaksound.labels.workbook import UNCALCULATED, visible_worksheets

MAX_MEGABYTES = 200
_SEPARATORS = "\t;,|"
_HEADER_WITHIN = 50
# Between tabs: a properly quoted cell, or else one that merely starts with a quotation mark.
_OPENS_QUOTE = re.compile(r'(?<![^\t\n]) *(?:"(?:[^"\t]|"")*" *(?![^\t\n])|("[^\t\n]*))')
_UNREADABLE = {
    UNCALCULATED: "is a formula with no stored value; save the workbook from a spreadsheet",
    r"#(REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!)": "is an error of a formula; correct it",
    r"""\[? ?\{ ?["'][^:]*["'] ?:.*""": "holds JSON; give each label a row, with onset and offset",
    r'"[^"]*': "opens a quotation that never ends; check its quotation marks",
}
UNREADABLE = re.compile("|".join(_UNREADABLE))

Merit = Callable[[list[str]], int]
"""How much a row's cells look like the header."""


class Row(NamedTuple):
    """The cells of one line."""

    line: int
    cells: list[str]


@dataclass
class Sheet:
    """A header, and the rows below it, each as wide as the header."""

    path: Path
    header: list[str]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    """What was passed over, for the user to see."""
    timed: bool = False
    """Whether its rows are events, as opposed to tags."""
    folder: str = ""
    """As in `Fact`."""

    @cached_property
    def keys(self) -> list[str]:
        """The `key_of` each column."""
        return [key_of(name) for name in self.header]

    def column(self, index: int) -> list[str]:
        """Return one column's cells."""
        return [row.cells[index] for row in self.rows]

    def find(self, *names: str) -> int | None:
        """Return the column with the first of these names that there is."""
        name = next((name for name in map(key_of, names) if name in self.keys), None)
        if name and self.keys.count(name) > 1:
            raise InputError(f"{self.path}: two columns are called '{name}'; merge or rename them")
        return self.keys.index(name) if name else None

    def refuse_unreadable(self, columns: Iterable[int]) -> None:
        """Refuse a cell of these columns that would pass for text, and is none."""
        for index in columns:
            for line, cells in self.rows:
                if UNREADABLE.fullmatch(cell := cells[index]):
                    cause = next(
                        why for pattern, why in _UNREADABLE.items() if re.fullmatch(pattern, cell)
                    )
                    raise InputError(f"{self.path}, line {line}: '{cell[:40]}' {cause}")


def tidy(cell: str) -> str:
    """Return text with one spelling of each accent, and no stray spaces."""
    return " ".join(unicodedata.normalize("NFC", cell).split())


def key_of(name: str) -> str:
    """Return a column's name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", tidy(name).casefold())


@cache
def keys_of(names: str) -> tuple[str, ...]:
    """Return the keys of names that have spaces between them."""
    return tuple(map(key_of, names.split()))


def read_sheet(path: Path, merit: Merit) -> Sheet:
    """Read a table that has a header."""
    rows, start, notes = read_rows(path, merit)
    return headed_sheet(path, rows[start:], notes)


def read_rows(path: Path, merit: Merit) -> tuple[list[Row], int, list[str]]:
    """Return the rows that are not blank, which is the likeliest header, and any notes."""
    if path.stat().st_size > MAX_MEGABYTES * 1e6:
        raise InputError(f"{path}: over the limit of {MAX_MEGABYTES} MB for a table")
    notes: list[str] = []
    is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    raw = _workbook_rows(path, merit, notes) if is_workbook else _text_rows(path, merit)
    rows = [Row(line, list(map(_tidy_cell, cells))) for line, cells in raw]
    rows = [row for row in rows if any(row.cells)]
    return rows, _best([row.cells for row in rows[:_HEADER_WITHIN]], merit), notes


def headed_sheet(path: Path, raw: list[Row], notes: list[str]) -> Sheet:
    """Return the table whose header is the first of these rows."""
    if not raw:
        raise InputError(f"{path}: it is empty; add a header, and a row for each recording")
    header = raw[0].cells
    while not header[-1]:
        header.pop()
    sheet = Sheet(path, header, [], notes)
    for line, cells in raw[1:]:
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line}: more cells than columns; put a list of tags in quotes"
            )
        cells = (cells + [""] * len(header))[: len(header)]
        # Tables that were joined repeat their header.
        if not _repeats(cells, sheet.keys):
            sheet.rows.append(Row(line, cells))
    return sheet


def _repeats(cells: list[str], keys: list[str]) -> bool:
    """Whether a row is the header again, though that may have gained columns since."""
    pairs = zip(cells, keys, strict=True)
    return all(key_of(cell) == key or (n > 1 and not cell) for n, (cell, key) in enumerate(pairs))


def _tidy_cell(cell: str) -> str:
    return restore_text(tidy(cell.strip().replace("\n", "|")))


def _best(candidates: list[list[str]], merit: Merit) -> int:
    """Return the first widest row of most merit. A title may hold a column's name too."""
    filled = [[cell.strip() for cell in cells if cell.strip()] for cells in candidates]
    merits = [(merit(cells) if len(cells) > 1 else -2, len(cells)) for cells in filled]
    return merits.index(max(merits)) if merits else 0


def _text_rows(path: Path, merit: Merit) -> list[Row]:
    text = read_text(path)
    early = [
        next(csv.reader([line[: csv.field_size_limit()]], delimiter=mark, skipinitialspace=True))
        for line in text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN]
        for mark in _SEPARATORS
    ]
    above, which = divmod(_best(early, merit), len(_SEPARATORS))
    separator, text = _SEPARATORS[which], text.split("\n", above)[-1]
    # Each line above the header is read alone, since a title's quotation marks need not pair.
    rows = [Row(line + 1, early[line * len(_SEPARATORS) + which]) for line in range(above)]
    reader = reader_of(text, separator)
    try:
        for cells in reader:
            if any(separator in cell.partition("\n")[2] for cell in cells):
                raise csv.Error("a cell spans rows")
            rows.append(Row(above + reader.line_num, cells))
    except csv.Error as error:
        line = rows[-1].line + 1 if rows else 1
        raise InputError(
            f"{path}, line {line}: {error}; check its quotation marks and line breaks"
        ) from None
    return rows


def reader_of(text: str, separator: str) -> Any:
    """Return a CSV reader of the text below a table's title."""
    if separator == "\t":  # Raven and Audacity write a quotation mark as it was typed
        text = _OPENS_QUOTE.sub(lambda cell: _quoted(cell[1]) if cell[1] else cell[0], text)
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _workbook_rows(path: Path, merit: Merit, notes: list[str]) -> list[Row]:
    """Return the rows of the first worksheet that has a header."""
    sheets = visible_worksheets(path, MAX_MEGABYTES * 1e6)
    used = [name for name, rows in sheets.items() if any(map(any, rows))]
    headed = [name for name in used if max(map(merit, sheets[name][:_HEADER_WITHIN])) > 0]
    chosen = next(iter(headed + used), "")
    if len(used) > 1:
        notes.append(f"of the worksheets {', '.join(used)}, only {chosen} is read")
    return [Row(line, cells) for line, cells in enumerate(sheets.get(chosen, []), 1)]
