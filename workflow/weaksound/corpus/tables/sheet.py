"""From a text table or a workbook, as a person saved it, to a header and rows of text."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from weaksound.core.errors import InputError

MAX_MEGABYTES = 200
_SEPARATORS = "\t;,|"
_HEADER_WITHIN = 50


class Row(NamedTuple):
    """The cells of one line."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    """A header, and the rows below it, each as wide as the header."""

    path: Path
    header: list[str]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    """What was passed over, for the user to see."""

    def column(self, index: int) -> list[str]:
        """Return one column's cells."""
        return [row.cells[index] for row in self.rows]

    def find(self, *names: str) -> int | None:
        """Return the column with the first of these names that there is."""
        keys = [key_of(cell) for cell in self.header]
        name = next((name for name in map(key_of, names) if name in keys), None)
        if name and keys.count(name) > 1:
            raise InputError(f"{self.path}: two columns are called '{name}'; merge or rename them")
        return keys.index(name) if name else None


def tidy(cell: str) -> str:
    """Return text with one spelling of each accent, and no stray spaces."""
    return " ".join(unicodedata.normalize("NFC", cell).split())


def key_of(name: str) -> str:
    """Return a column's name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", tidy(name).casefold())


def read_text(path: Path) -> str:
    """Return a text file's contents."""
    _check_size(path, path.stat().st_size)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8', or as .xlsx")
    return text


def read_sheet(path: Path, merit: Callable[[list[str]], int]) -> Sheet:
    """Read a table. Its header is the early row of most `merit`, or else the first widest."""
    notes: list[str] = []
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        raw = _workbook_rows(path, merit, notes)
        start = _best([row.cells for row in raw[:_HEADER_WITHIN]], merit)
        raw = raw[start:]
    else:
        raw = _text_rows(path, merit)
    if not raw or not any(header := [tidy(cell) for cell in raw[0].cells]):
        raise InputError(f"{path}: it is empty; add a header, and a row for each recording")
    while not header[-1]:
        header.pop()
    rows, keys = [], list(map(key_of, header))
    for line, raw_cells in raw[1:]:
        cells = [tidy(cell.strip().replace("\n", "|")) for cell in raw_cells]
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line}: more cells than columns; put a list of tags in quotes"
            )
        cells = (cells + [""] * len(header))[: len(header)]
        # Tables that were joined repeat their header.
        if any(cells) and not all(map(lambda cell, key: key_of(cell) == key, cells, keys)):
            rows.append(Row(line, cells))
    return Sheet(path, header, rows, notes)


def _best(candidates: list[list[str]], merit: Callable[[list[str]], int]) -> int:
    """Return the likeliest header. A title may hold a column's name, but has fewer cells."""
    filled = [[cell for cell in cells if cell.strip()] for cells in candidates]
    merits = [(merit(cells) if len(cells) > 1 else -2, len(cells)) for cells in filled]
    return merits.index(max(merits)) if merits else 0


def _text_rows(path: Path, merit: Callable[[list[str]], int]) -> list[Row]:
    text = read_text(path)

    def reader(lines: Iterable[str], separator: str) -> Any:
        return csv.reader(lines, delimiter=separator, skipinitialspace=True)

    lines = [line[: csv.field_size_limit()] for line in islice(io.StringIO(text), _HEADER_WITHIN)]
    candidates: list[list[str]] = [
        next(reader([line], mark), []) for line in lines for mark in _SEPARATORS
    ]
    skipped, which = divmod(_best(candidates, merit), len(_SEPARATORS))
    separator, rows = _SEPARATORS[which], []
    cells_of = reader(islice(io.StringIO(text), skipped, None), separator)
    try:
        for cells in cells_of:
            if any(separator in cell.partition("\n")[2] for cell in cells):
                raise csv.Error("a cell spans rows")
            rows.append(Row(skipped + cells_of.line_num, cells))
    except csv.Error as error:
        line = skipped + cells_of.line_num
        raise InputError(f"{path}, line {line}: {error}; check its quotation marks") from None
    return rows


def _workbook_rows(path: Path, merit: Callable[[list[str]], int], notes: list[str]) -> list[Row]:
    """Return the rows of the first worksheet that has a header."""
    import openpyxl  # late, since every run of the workflow imports this module

    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
        with path.open("rb") as file:
            sheets = {}
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some writers understate them
                rows = enumerate(sheet.iter_rows(values_only=True), 1)
                sheets[sheet.title] = [Row(n, list(map(_as_text, cells))) for n, cells in rows]
    except (zipfile.BadZipFile, KeyError, SyntaxError, ValueError):
        raise InputError(f"{path}: not a whole .xlsx workbook; save it again") from None
    used = [name for name, rows in sheets.items() if any(any(row.cells) for row in rows)]
    headed = [n for n in used if any(merit(row.cells) > 0 for row in sheets[n][:_HEADER_WITHIN])]
    chosen = next(iter(headed + used), None)
    if len(used) > 1:
        notes.append(f"of the worksheets {', '.join(used)}, only {chosen} is read")
    return sheets.get(chosen, [])


def _as_text(value: object) -> str:
    is_whole = isinstance(value, float) and value.is_integer()
    return "" if value is None else f"{value:.0f}" if is_whole else str(value)


def _check_size(path: Path, size: int) -> None:
    if size > MAX_MEGABYTES * 1e6:
        raise InputError(f"{path}: over the limit of {MAX_MEGABYTES} MB for a table")
