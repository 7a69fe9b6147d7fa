"""Editing the lines of a table of answers, of which every other line and cell stays as it is."""

import csv
import io
from collections import defaultdict
from pathlib import Path

from weaksound.core.errors import InputError
from weaksound.core.tables import as_text
from weaksound.core.text import read_text
from weaksound.labels.cells import THOUSANDS, time_of
from weaksound.labels.edits import AnswerRow, Edit
from weaksound.labels.label import Label
from weaksound.labels.sheet import Sheet, key_of, reader_of
from weaksound.labels.verdicts import ABOUT_COLUMNS, find_columns, header_merit

_HEADER = ["filename", "class", "seconds", "present", "onset", "offset", *ABOUT_COLUMNS]
_LINES_TO_THE_HEADER = 50


class OutdatedEditError(InputError):
    """The row that an edit is about has been changed or removed meanwhile."""


class AnswerLines:
    """The table's lines. One that is removed becomes None, so that the others keep their places."""

    def __init__(self, file: Path, answers: list[Label], removed: dict[object, list[str]]) -> None:
        self._removed = removed
        saved = read_text(file).rstrip("\n") if file.exists() and file.stat().st_size else ""
        self.lines: list[str | None] = list((saved or ",".join(_HEADER)).split("\n"))
        self._separator, self._columns = ",", {name: n for n, name in enumerate(_HEADER)}
        self._header, self._below_header = _HEADER, 1
        if saved:
            self._read_header(file, saved.split("\n", _LINES_TO_THE_HEADER)[:_LINES_TO_THE_HEADER])
        self._firsts: dict[int, int] = {}
        """A cell may span lines, and a row is known by its last."""
        self._has_decimal_commas = False
        self._read_rows(saved.split("\n")[self._below_header :])
        self._rows: dict[object, dict[int, AnswerRow]] = defaultdict(dict)
        for answer in answers:
            row = AnswerRow.of(answer)
            self._rows[row.hearing][int(answer.line.rpartition(" ")[2]) - 1] = row

    def apply(self, edit: Edit, *, insist: bool) -> None:
        """Make one edit, as `AnswerTable.edit` describes."""
        before, after = edit.before, edit.after
        rows = self._rows[before.hearing] if before else {}
        is_as_seen = bool(before and rows and before.says_as(rows[max(rows)]))
        # A change that keeps its hearing, as those of an old page do, is made in place.
        is_made = bool(
            after and self._rows[after.hearing] is not rows and self._rows[after.hearing]
        )
        if before and not is_as_seen and not is_made and (rows or after) and not insist:
            raise OutdatedEditError(
                f"The answer on {before.label} in {before.filename} at {before.seconds:g} s has "
                "been changed elsewhere, and stays as it is there"
            )
        cells = self._removed.get((*self._header, after and after.hearing), [])
        place = len(self.lines)
        if is_as_seen:
            place, row = max(rows.items())
            cells = self._joined([self._take(last) for last in sorted(rows)])
            self._removed[*self._header, row.hearing] = cells
            rows.clear()
        if after and not is_made:
            self.lines += [None] * (place == len(self.lines))
            self.lines[place] = self._line(self._filled(cells, after))
            self._rows[after.hearing][place] = after

    def _read_header(self, file: Path, top: list[str]) -> None:
        """Find the separator and the columns, and add those that the table lacks."""
        headers = [
            (separator, number, cells)
            for number, line in enumerate(top)
            for separator in "\t;,|"
            for cells in csv.reader([line], delimiter=separator, skipinitialspace=True)
        ]
        self._separator, number, header = max(headers, key=lambda found: header_merit(found[2]))
        while not header[-1].strip():
            header.pop()
        self._columns = find_columns(Sheet(file, header, []))
        keys = list(map(key_of, header))
        for name in (name for name in _HEADER if name not in self._columns):
            if key_of(name) not in keys:
                header.append(name)
                keys.append(key_of(name))
            self._columns[name] = keys.index(key_of(name))
        self.lines[number] = self._line(header)
        self._header, self._below_header = header, number + 1

    def _read_rows(self, lines: list[str]) -> None:
        # A further line shows whether the last row has left a quotation open.
        reader, first = reader_of("\n".join([*lines, "end"]), self._separator), self._below_header
        for cells in reader:
            last = min(self._below_header + reader.line_num, len(self.lines)) - 1
            if first > last:
                return
            self._firsts[last], first = first, last + 1
            self._has_decimal_commas |= "," in self._padded(cells)[self._columns["seconds"]]
        self.lines[-1] = f'{self.lines[-1]}"'

    def _take(self, last: int) -> list[str]:
        """Remove a row, and return its cells."""
        places = range(self._firsts.pop(last, last), last + 1)
        text = "\n".join(self.lines[place] or "" for place in places)
        for place in places:
            self.lines[place] = None
        return self._padded(next(reader_of(text, self._separator)))

    def _joined(self, rows: list[list[str]]) -> list[str]:
        """Return the last of a hearing's rows, with the notes of all."""
        cells = rows[-1]
        for column in set(range(len(self._header))) - set(self._columns.values()):
            notes = dict.fromkeys(row[column] for row in rows if row[column])
            cells[column] = " / ".join(notes)
        return cells

    def _padded(self, cells: list[str]) -> list[str]:
        return cells + [""] * (len(self._header) - len(cells))

    def _filled(self, cells: list[str], row: AnswerRow) -> list[str]:
        cells = self._padded(cells)
        values = row.model_dump() | {"present": "yes" if row.present else "no"}
        for name, value in values.items():
            column = self._columns[name]
            if not isinstance(value, float):
                cells[column] = "" if value is None else str(as_text(value))
            elif time_of(cells[column]) != value:
                cells[column] = self._number(value)
        return cells

    def _number(self, seconds: float) -> str:
        """Write it as the table does, since a spreadsheet may take 17.1 for a date."""
        if not self._has_decimal_commas:
            return str(seconds)
        return f"{seconds}{'0' * bool(THOUSANDS.fullmatch(str(seconds)))}".replace(".", ",")

    def _line(self, cells: list[str]) -> str:
        csv.writer(text := io.StringIO(), delimiter=self._separator, lineterminator="\n").writerow(
            cells
        )
        return text.getvalue().removesuffix("\n")
