"""What each row of some tables says, without looking for the files that it names."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import PureWindowsPath
from typing import NamedTuple

from weaksound.core.errors import InputError
from weaksound.labels.cells import (
    THOUSANDS,
    answer_of,
    is_nothing,
    is_unsure,
    mark_of,
    seconds_of,
    spellings,
    tags_of,
)
from weaksound.labels.columns import (
    Roles,
    assign_roles,
    keys_beside_labels,
    layout_of,
    refuse_absent_columns,
)
from weaksound.labels.facts import Fact, Facts
from weaksound.labels.label import FOREVER, Label, timed
from weaksound.labels.matching import is_absolute
from weaksound.labels.named_columns import Columns
from weaksound.labels.sheet import Sheet

_UNNAMED = ""
_ROUNDING_SECONDS = 0.1


def facts_of(sheets: list[Sheet], given: Columns, key: str, classes: list[str]) -> Facts:
    """Read the tables, and spell each class in one way. `given` is the setting `key`.

    If no label has a name, they are all of the one class in `classes`, or else of ``event``.
    """
    refuse_absent_columns(sheets, given, key)
    beside, rows = keys_beside_labels(sheets), list[Fact]()
    for sheet in sheets:
        rows += _facts(sheet, assign_roles(sheet, given, key, beside))
    noted = defaultdict(list)
    for sheet in sheets:
        for note in sheet.notes:
            noted[note].append(str(sheet.path))
    notes = [f"{paths[0]}{' and others' * (len(paths) > 1)}: {n}" for n, paths in noted.items()]

    names = [name for row in rows for name in (*row.tags, *(e.name for e in timed(row.labels)))]
    spelt = spellings(filter(None, names))
    if unnamed := [row.source for row in rows if not all(e.name for e in timed(row.labels))]:
        if not spelt:
            spelt[_UNNAMED] = classes[0] if len(classes) == 1 else "event"
        fate = f"the class '{spelt[_UNNAMED]}'" if _UNNAMED in spelt else "no event"
        notes.append(f"{len(unnamed)} rows have no label, and count as {fate}: {unnamed[0]}")

    def respelt(label: Label) -> Label:
        return label._replace(name=spelt.get(label.name.casefold(), label.name))

    for index, row in enumerate(rows):
        tags = tuple(sorted({spelt[tag.casefold()] for tag in row.tags}))
        labels = tuple(label for label in map(respelt, row.labels) if label.name)
        rows[index] = row._replace(tags=tags, labels=labels)
    return Facts(rows, notes)


class _Row(NamedTuple):
    """A row's place for messages, its cells, and those of them that have a role."""

    source: str
    cells: list[str]
    of: dict[str, str]


def _facts(sheet: Sheet, roles: Roles) -> Iterator[Fact]:
    if not sheet.rows:  # nothing was heard
        yield _about(sheet, None)
    rows = [
        _Row(f"{sheet.path}, line {line}", cells, {role: cells[i] for role, i in roles.of.items()})
        for line, cells in sheet.rows
    ]
    forms = layout_of(sheet).spellings
    about = {name: _about(sheet, name, forms) for name in set(map(_file_of, rows))}
    verified = {row.of["file"]: row.cells for row in rows if row.of.get("annotator") == "0"}
    starts = _starts_of_files(sheet, rows)
    if sheet.timed:
        _refuse_thousands(rows)
    scope = () if roles.lists else tuple(sorted(sheet.header[index] for index in roles.marks))
    for row in rows:
        if verdicts := verified.get(row.of.get("file", "")):
            for index in roles.marks:  # -1 is no verdict
                row.cells[index] = row.cells[index] if verdicts[index] == "-1" else verdicts[index]
        group, fold, site = (row.of.get(role, "").casefold() for role in ("group", "fold", "site"))
        fact = about[_file_of(row)]._replace(group=group, fold=fold, site=site, scope=scope)
        fact = fact._replace(source=fact.source or row.source)
        heard, unsure = _labels(sheet, roles, row)
        if not sheet.timed:
            yield fact._replace(tags=tuple(heard), labels=_timed([], unsure, 0, FOREVER))
        elif is_nothing(row.of["onset"]) and is_nothing(_end_of(row)) and not any(heard):
            yield fact
        else:
            for name, *times in _times_by_file(row, starts):
                yield fact._replace(names=about[name].names, labels=_timed(heard, unsure, *times))


def _timed(heard: list[str], unsure: list[str], onset: float, offset: float) -> tuple[Label, ...]:
    times = round(onset, 6), round(offset, 6)
    labels = [Label(name, *times) for name in heard]
    return (*labels, *(Label(name, *times, present=None) for name in unsure))


def _labels(sheet: Sheet, roles: Roles, row: _Row) -> tuple[list[str], list[str]]:
    """Return the classes that a row says are present, and those that it leaves open."""
    heard, cells = [], row.cells
    for index in roles.lists:
        # An event has one name, which may hold a comma, unless its column's name is a plural.
        is_event = sheet.timed or "onset" in sheet.keys
        is_list = not is_event or sheet.keys[index].endswith(("tags", "labels"))
        heard += tags_of(cells[index], ",;|" if is_list else ";|")
    if "genus" in roles.of and [sheet.keys[index] for index in roles.lists] == ["species"]:
        genus = row.of["genus"]
        heard = [name if " " in name else f"{genus} {name}".strip() for name in heard]
    if sheet.timed and not roles.marks and not any(cells[index] for index in roles.lists):
        heard = [_UNNAMED]
    heard += [sheet.header[index] for index in roles.marks if mark_of(cells[index])]
    unsure = [sheet.header[index] for index in roles.marks if is_unsure(cells[index])]

    answer = row.of.get("present", "yes")
    if is_nothing(answer) or is_unsure(answer):
        note = "rows that say neither yes nor no are neither present nor absent"
        if any(heard) and note not in sheet.notes:
            sheet.notes.append(note)
        return [], heard + unsure
    if (is_present := answer_of(answer)) is None:
        raise InputError(
            f"{row.source}: '{answer}' is neither yes nor no; correct it, or ignore its column"
        )
    return (heard, unsure) if is_present else ([], [])


def _starts_of_files(sheet: Sheet, rows: list[_Row]) -> dict[str, float]:
    """Return when each file starts, in a table whose times run on from one into the next."""
    if not sheet.timed or not layout_of(sheet).times_run_on:
        return {}
    if len(set(map(_file_of, rows))) > 1 and "file_offset" not in rows[0].of:
        raise InputError(
            f"{sheet.path}: it spans several files; add Raven's File Offset measurement"
        )
    return {row.of["file"]: _start_of_file(row) for row in rows} if any(map(_runs_on, rows)) else {}


def _times_by_file(row: _Row, starts: dict[str, float]) -> list[tuple[str | None, float, float]]:
    """Return a row's file, onset and offset, and the same for any file that it runs on into."""
    onset, offset = (seconds_of(cell, row.source) for cell in (row.of["onset"], _end_of(row)))
    if "offset" not in row.of:
        offset += onset
    if offset < onset:
        raise InputError(f"{row.source}: it ends at {offset:g} s, before it starts; correct it")
    reached = {_file_of(row): _start_of_file(row)}
    if reached.get(None, 0) > _ROUNDING_SECONDS:
        raise InputError(
            f"{row.source}: by its File Offset it lies in a later file of a sequence, but the "
            "table names no files; add Raven's Begin File measurement"
        )
    if _runs_on(row):
        later = {name: start for name, start in starts.items() if onset < start <= offset}
        if (last := _bare(row.of["end_file"])) not in map(_bare, later):
            raise InputError(f"{row.source}: it runs on into {last}; select it once in each file")
        reached.update(later)
    return [(name, max(onset - start, 0), offset - start) for name, start in reached.items()]


def _refuse_thousands(rows: list[_Row]) -> None:
    """Refuse a time such as 1,200, unless the others show that the comma is a decimal one."""
    times = {cell: row for row in rows for cell in (row.of["onset"], _end_of(row))}
    with_comma = [cell for cell in times if "," in cell]
    is_mixed = any(cell[:1].isdigit() and "," not in cell for cell in times)
    if with_comma and is_mixed and all(map(THOUSANDS.fullmatch, with_comma)):
        source = times[with_comma[0]].source
        raise InputError(
            f"{source}: '{with_comma[0]}' may have a thousands mark; write a point or none"
        )


def _start_of_file(row: _Row) -> float:
    if "file_offset" not in row.of:
        return 0
    return seconds_of(row.of["onset"], row.source) - seconds_of(row.of["file_offset"], row.source)


def _runs_on(row: _Row) -> bool:
    """Whether a selection ends in a later file."""
    last = row.of.get("end_file")
    return bool(last and "file" in row.of and _bare(last) != _bare(row.of["file"]))


def _end_of(row: _Row) -> str:
    return row.of["offset" if "offset" in row.of else "duration"]


def _file_of(row: _Row) -> str | None:
    return f"{row.of['folder']}/{row.of['file']}" if row.of.get("folder") else row.of.get("file")


def _bare(path: str) -> str:
    return PureWindowsPath(path).name


def _about(sheet: Sheet, name: str | None, forms: tuple[str, ...] = ()) -> Fact:
    """Return a fact that only says which recording is meant: `name`, or the table's own."""
    folder, stems = sheet.folder.removeprefix("./"), _recording_names(sheet.path.name)
    if name is None:
        parent = os.path.basename(os.path.dirname(os.path.abspath(sheet.path))).casefold()
        names = tuple(folder + stem for stem in stems)
        return Fact(str(sheet.path), names, folder=sheet.folder, parent=parent)
    if folder and not (os.path.isabs(name) and os.path.exists(name)):
        # A table in a site's folder is about that site, whatever else its paths say.
        site = re.escape(_bare(folder))
        *above, below = re.split(rf"(?:^|[\\/]){site}[\\/]", name, flags=re.IGNORECASE)
        below = _bare(name) if is_absolute(name) and not above else below
        return Fact("", (folder + below,), folder=sheet.folder)
    names = tuple(form.format(name) for form in forms)
    is_own = sheet.timed and not folder and PureWindowsPath(name).stem in stems
    return Fact("", names, folder="./" if is_own else "")


@cache
def _recording_names(name: str) -> tuple[str, ...]:
    """Return what the recording of a file such as ``a.Table.1.selections.txt`` may be called."""
    # Only words are cut off: take.2.txt is not about take.wav.
    stems = [name[: dot.start()] for dot in re.finditer(r"\.(?=[^\W\d])", name)][::-1] or [name]
    stems.append(re.sub(r"[_ -](labels?|annotations?)$", "", stems[-1], flags=re.IGNORECASE))
    return tuple(dict.fromkeys(stems))
