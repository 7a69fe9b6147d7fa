"""Writing answers into a user's table, of which every other line and cell stays as it is."""

import csv
import io
import os
import shutil
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from filelock import FileLock

from weaksound.core.contents import stamp_of
from weaksound.core.errors import InputError
from weaksound.core.storage import atomic
from weaksound.core.tables import as_text, excel_mark
from weaksound.core.text import read_text
from weaksound.labels.edits import AnswerRow, Edit
from weaksound.labels.label import Label
from weaksound.labels.sheet import Sheet, key_of
from weaksound.labels.verdicts import ABOUT_COLUMNS, find_columns, header_merit, read_verdicts

_HEADER = ["filename", "class", "seconds", "present", "onset", "offset", *ABOUT_COLUMNS]
_LINES_TO_THE_HEADER = 50


class OutdatedEditError(InputError):
    """The row that an edit is about has been changed or removed meanwhile."""


class _SavedMeanwhileError(Exception):
    """Another program has written the file since it was read."""


class AnswerTable:
    """A table that several processes, and a person with an editor, may change at any time."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            raise InputError(f"{path}: answers cannot be added to a workbook; save it as CSV")
        self.path = path
        self._known: tuple[str, list[Label]] = "", []
        self._removed: dict[object, list[str]] = {}
        """The cells of the rows that it has removed, so that an undo brings back their notes."""

    def read(self) -> list[Label]:
        """Return its answers as they are now. It is the same list until the file changes."""
        if (stamp := stamp_of(self.path)) != self._known[0]:
            self._known = stamp, read_verdicts(self.path)[0] if stamp else []
        return self._known[1]

    def edit(self, edits: list[Edit], *, insist: bool = False) -> None:
        """Make all of the edits or none, and return once they are on the disk.

        One that has been made already changes nothing. One whose row has changed meanwhile is
        refused; or, to `insist`, that row stays and the new answer is added beside it.
        """
        file = Path(os.path.realpath(self.path))
        file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(file.with_name(f".{file.name}.lock")):
            while True:
                try:
                    return self._edit(file, edits, insist=insist)
                except _SavedMeanwhileError:
                    continue

    def _edit(self, file: Path, edits: list[Edit], *, insist: bool) -> None:
        stamp = stamp_of(file)
        text = _Text(file, self.read(), self._removed)
        for edit in edits:
            text.apply(edit, insist=insist)
        content = "\n".join(line for line in text.lines if line is not None) + "\n"
        with atomic(file) as partial:
            with partial.open("w", encoding="utf-8") as output:
                output.write(excel_mark(content) + content)
                output.flush()
                os.fsync(output.fileno())  # now, so that nothing slow follows the last look
            if stamp_of(file) != stamp:
                raise _SavedMeanwhileError
            if stamp:
                shutil.copymode(file, partial)


class _Text:
    """The table's lines. One that is removed becomes None, so that the others keep their places."""

    def __init__(self, file: Path, answers: list[Label], removed: dict[object, list[str]]) -> None:
        self._removed = removed
        saved = read_text(file).rstrip("\n") if file.exists() and file.stat().st_size else ""
        self.lines: list[str | None] = list((saved or ",".join(_HEADER)).split("\n"))
        self._separator, self._columns = ",", {name: n for n, name in enumerate(_HEADER)}
        self._header, self._below_header = _HEADER, 1
        if saved:
            self._read_header(file, saved.split("\n", _LINES_TO_THE_HEADER)[:_LINES_TO_THE_HEADER])
        # A cell may span lines, and a row is known by its last.
        self._firsts, reader = {}, self._reader(saved.split("\n")[self._below_header :])
        first = self._below_header
        for _ in reader:
            last = self._below_header + reader.line_num - 1
            self._firsts[last], first = first, last + 1
        self._rows: dict[object, dict[int, AnswerRow]] = defaultdict(dict)
        for answer in answers:
            row = AnswerRow.of(answer)
            self._rows[row.hearing][int(answer.line.rpartition(" ")[2]) - 1] = row

    def apply(self, edit: Edit, *, insist: bool) -> None:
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
        for place in sorted(rows) if is_as_seen else ():
            cells = self._take(place)
            self._removed[*self._header, rows.pop(place).hearing] = cells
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

    def _take(self, last: int) -> list[str]:
        """Remove a row, and return its cells."""
        places = range(self._firsts.pop(last, last), last + 1)
        cells: list[str] = next(self._reader(self.lines[place] or "" for place in places))
        for place in places:
            self.lines[place] = None
        return cells

    def _filled(self, cells: list[str], row: AnswerRow) -> list[str]:
        cells = cells + [""] * (len(self._header) - len(cells))
        values = row.model_dump() | {"present": "yes" if row.present else "no"}
        for name, value in values.items():
            cells[self._columns[name]] = "" if value is None else str(as_text(value))
        return cells

    def _reader(self, lines: Iterable[str]) -> Any:
        ended = (f"{line}\n" for line in lines)
        return csv.reader(ended, delimiter=self._separator, skipinitialspace=True)

    def _line(self, cells: list[str]) -> str:
        csv.writer(text := io.StringIO(), delimiter=self._separator, lineterminator="\n").writerow(
            cells
        )
        return text.getvalue().removesuffix("\n")
