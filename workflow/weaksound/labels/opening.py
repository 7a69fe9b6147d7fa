"""Opening a table of tags, a file of timed labels, or a folder of those."""

from functools import partial
from pathlib import Path, PurePosixPath

from weaksound.audio.discover import find_files
from weaksound.core.errors import InputError
from weaksound.labels.cells import is_nothing, time_of
from weaksound.labels.columns import find_roles, layout_of, names_audio
from weaksound.labels.exports import make_plain
from weaksound.labels.layouts import LABEL_FOLDERS, NAMES, NO_LABELS, TAG_NAMES
from weaksound.labels.named_columns import Columns
from weaksound.labels.sheet import (
    Row,
    Sheet,
    headed_sheet,
    key_of,
    keys_of,
    read_rows,
    read_sheet,
)

_SUFFIXES = (".txt", ".tsv", ".csv", ".ann", ".xlsx")


def open_tags(path: Path, given: Columns) -> Sheet:
    """Return a table of tags."""
    sheet = read_sheet(path, partial(_merit, given))
    if any(map(names_audio, sheet.header)):
        raise InputError(
            f"{path}: no header row; start with 'filename,tags', or with 'filename' and a column "
            "for each class"
        )
    if not sheet.rows:
        raise InputError(f"{path}: no rows below the header; add one for each recording")
    return sheet


def open_timed(path: Path, given: Columns, notes: list[str], *, skip: bool = False) -> list[Sheet]:
    """Return one file of timed labels, or a folder's. With `skip`, any without times is noted."""
    if not path.is_dir():
        return [_timed_sheet(path, given)]
    sheets = []
    for name in map(PurePosixPath, find_files(path, lambda file: file.suffix.lower() in _SUFFIXES)):
        sheet = None if NO_LABELS.fullmatch(name.stem) else _timed_sheet(path / name, given)
        if sheet is None or (skip and not _has_times(sheet, given)):
            notes.append(f"{path / name}: passed over, as it holds no timed labels")
            continue
        places = [folder for folder in name.parent.parts if folder.casefold() not in LABEL_FOLDERS]
        sheet.folder = "/".join([".", *places, ""])
        sheets.append(sheet)
    if not sheets:
        raise InputError(f"{path}: no timed labels; give a table, or a folder of label files")
    return sheets


def open_either(path: Path, given: Columns, notes: list[str]) -> list[Sheet]:
    """Return timed labels if that is what `path` holds, and else a table of tags."""
    sheets = open_timed(path, given, notes)
    if path.is_dir() or (_has_times(sheets[0], given) and layout_of(sheets[0]).times_are_events):
        return sheets
    return [open_tags(path, given)]


def _has_times(sheet: Sheet, given: Columns) -> bool:
    roles = find_roles(sheet, given)
    return "onset" in roles and ("offset" in roles or "duration" in roles)


def _merit(given: Columns, cells: list[str]) -> int:
    if any(map(names_audio, cells)):
        return -1
    keys = set(map(key_of, cells))
    named = {key_of(name) for _, name in given.named()}
    has = {role: not keys.isdisjoint(keys_of(names)) for role, names in NAMES.items()}
    has_file = key_of(given.file) in keys if given.file else has["file"]
    has_times = has["onset"] + has["offset"] + has["duration"] > 1
    return 3 * has_file + 4 * has_times + len(keys & {*keys_of(TAG_NAMES), *named})


def _timed_sheet(path: Path, given: Columns) -> Sheet:
    """Return a file's rows, with a header made up if it is of a kind that has none."""

    def merit(cells: list[str]) -> int:
        return 1 if _onset_column(cells, given) is not None else 2 * _merit(given, cells)

    rows, best, notes = read_rows(path, merit)
    onset = _onset_column(rows[best].cells, given) if rows else 0
    if onset is not None:
        # Audacity puts a label's frequencies on a row of their own.
        rows = [row for row in rows if row.cells[0] != "\\"]
        above = [n for n, row in enumerate(rows[:best]) if _has_words(row.cells[onset : onset + 2])]
        if not above:
            header = [*["filename", "scene"][:onset], "onset", "offset", "label"]
            padded = [Row(line, cells + [""] * len(header)) for line, cells in rows]
            return Sheet(path, header, padded, notes, timed=True)
        best = above[-1]  # a header of unknown names
    sheet = headed_sheet(path, rows[best:], notes)
    sheet.timed = True
    make_plain(sheet)
    return sheet


def _onset_column(cells: list[str], given: Columns) -> int | None:
    """Return where an event's two times start, if the row is one. Names may be numbers too."""
    files = {*keys_of(NAMES["file"]), key_of(given.file or "file")}
    if cells[:1] == ["\\"] or not files.isdisjoint(map(key_of, cells[:2])):
        return None
    is_time = [time_of(cell) is not None for cell in cells[:5]]
    pairs = [index for index in range(3) if is_time[index : index + 2] == [True, True]]
    before_text = [index for index in pairs if is_time[index + 2 : index + 3] == [False]]
    return next(iter(before_text + pairs), None)


def _has_words(cells: list[str]) -> bool:
    return sum(time_of(cell) is None and not is_nothing(cell) for cell in cells) == 2
