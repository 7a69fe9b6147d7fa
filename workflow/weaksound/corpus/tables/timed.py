"""Reading timed labels: DCASE tables, Raven selection tables and Audacity label files."""

import re
from collections.abc import Iterator
from pathlib import Path

from weaksound.core.errors import InputError
from weaksound.corpus.discover import find_files
from weaksound.corpus.settings import Columns
from weaksound.corpus.tables.cells import is_nothing, number_of
from weaksound.corpus.tables.columns import (
    FILE_NAMES,
    GROUP_NAMES,
    LOOSE_TAG_NAMES,
    TAG_NAMES,
    ask,
    named_column,
)
from weaksound.corpus.tables.facts import Fact, Facts, Span
from weaksound.corpus.tables.sheet import Row, Sheet, key_of, read_sheet, read_text, tidy

_SUFFIXES = (".txt", ".tsv", ".csv", ".ann", ".xlsx")
_ONSETS = ("begintimes", "onset", "onsets", "start", "starttime", "starts", "startseconds", "begin")
_OFFSETS = ("endtimes", "offset", "offsets", "end", "endtime", "ends", "endseconds", "stop")
_FILES = ("beginfile", "beginpath", *FILE_NAMES)
_LABELS = (*LOOSE_TAG_NAMES, "annotation", "annotations", "calltype", "commonname")
_RAVENS_OWN = re.compile(r"selection|view|channel|(begin|end)\w+|notes?|comments?")


def read_timed(path: Path, columns: Columns, key: str) -> Facts:
    """Read one file of timed labels, or a folder of them. `key` is that of `columns`."""
    facts, names = Facts(), [path.name]
    if path.is_dir():
        names = find_files(path, lambda name: name.suffix.lower() in _SUFFIXES)
        names = [name for name in names if not Path(name).stem.casefold().startswith("readme")]
    for name in names:
        sheet = _sheet(path / name if path.is_dir() else path)
        facts.rows += _rows(sheet, _recording_names(name), columns, key)
        facts.notes += [f"{sheet.path}: {note}" for note in sheet.notes]
    if not facts.rows:
        raise InputError(f"{path}: no timed labels; give a table, or a folder of label files")
    return facts


def holds_times(path: Path) -> bool:
    """Whether labels are timed ones, and not a table of tags."""
    if path.is_dir():
        return True
    try:
        sheet = _sheet(path)
    except InputError:
        return False
    # The times of AudioSet and UrbanSound8K say where a clip was cut from.
    is_of_clips = sheet.find("ytid", "fsid") is not None
    return None not in (sheet.find(*_ONSETS), sheet.find(*_OFFSETS)) and not is_of_clips


def _sheet(path: Path) -> Sheet:
    """Return a file's rows, with a header made up if it is of a kind that has none."""

    def merit(cells: list[str]) -> int:
        keys = set(map(key_of, cells))
        return sum(bool(keys & set(names)) for names in (_ONSETS, _OFFSETS, _FILES))

    if path.suffix.lower() == ".xlsx":
        return read_sheet(path, merit)
    lines = enumerate(read_text(path).splitlines(), 1)
    rows = [Row(n, list(map(tidy, line.split("\t")))) for n, line in lines if line.strip()]
    if any(merit(re.split(r"[;,|]", ";".join(row.cells))) > 1 for row in rows[:50]):
        return read_sheet(path, merit)
    # Audacity puts a label's frequencies on a row of their own.
    rows = [row for row in rows if row.cells[0] != "\\"]
    header = ["onset", "offset", "label"]
    if widest := max((row.cells for row in rows), key=len, default=None):
        is_number = [number_of(cell) is not None for cell in widest]
        pairs = [i for i in range(3) if is_number[i : i + 2] == [True, True]]
        # A recording's name or a label may be a number too.
        first = min(pairs, key=lambda i: is_number[i + 2 : i + 3] != [False], default=None)
        if first is None:
            raise InputError(
                f"{path}: no header row with onset and offset, and no tab-separated onset, "
                "offset and label; export it again from Raven or Audacity"
            )
        header = ["filename", "scene"][:first] + header
    return Sheet(path, header, [Row(n, cells + [""] * len(header)) for n, cells in rows])


def _rows(sheet: Sheet, own_names: tuple[str, ...], columns: Columns, key: str) -> Iterator[Fact]:
    onset, offset = sheet.find(*_ONSETS), sheet.find(*_OFFSETS)
    if onset is None or offset is None:
        raise InputError(f"{sheet.path}: no columns onset and offset; name them so")
    file = sheet.find(*filter(None, [columns.file]), *_FILES)
    group = sheet.find(*filter(None, [columns.group]), *GROUP_NAMES)
    # In Raven's tables of several files, Begin Time runs on from one file into the next.
    within_file = sheet.find("fileoffsets")
    is_raven = key_of(sheet.header[onset]) == _ONSETS[0]
    if is_raven and file is not None and within_file is None and len(set(sheet.column(file))) > 1:
        raise InputError(
            f"{sheet.path}: it spans several files; add Raven's File Offset measurement"
        )
    if file is None:
        yield Fact(str(sheet.path), own_names)  # with no rows, nothing was heard

    label = _label_column(sheet, {onset, offset, file, group}, columns, key) if sheet.rows else 0
    unlabelled = []
    for line, cells in sheet.rows:
        source, spans = f"{sheet.path}, line {line}", []
        if not all(is_nothing(cells[index]) for index in (onset, offset, label)):
            start, end = (seconds_of(cells[index], source) for index in (onset, offset))
            if end < start:
                raise InputError(f"{source}: it ends at {end:g} s, before it starts; correct it")
            shift = 0 if within_file is None else seconds_of(cells[within_file], source) - start
            if is_nothing(cells[label]):
                unlabelled.append(line)
            else:
                spans.append(Span(cells[label], round(start + shift, 6), round(end + shift, 6)))
        names = own_names if file is None else (cells[file],)
        site = "" if group is None else cells[group].casefold()
        yield Fact(source if file is not None else str(sheet.path), names, (), tuple(spans), site)
    if unlabelled:
        sheet.notes.append(f"{len(unlabelled)} rows have no label, such as line {unlabelled[0]}")


def _label_column(sheet: Sheet, taken: set[int | None], columns: Columns, key: str) -> int:
    if columns.label and (len(sheet.header) > 5 or sheet.find(columns.label) is not None):
        return named_column(sheet, columns.label, f"{key}.label")
    if (found := sheet.find(*TAG_NAMES)) is not None:
        return found
    keys = {i: key_of(name) for i, name in enumerate(sheet.header) if i not in taken}
    filled = [i for i in keys if any(sheet.column(i)) and not _RAVENS_OWN.fullmatch(keys[i])]
    named = [i for i in filled if keys[i] in _LABELS]
    texts = [i for i in filled if any(number_of(c) is None for c in sheet.column(i) if c)]
    if len(candidates := named or texts) != 1:
        ask(sheet, key, "it is not clear which column holds the label", "label: COLUMN")
    return candidates[0]


def seconds_of(cell: str, source: str) -> float:
    """Return a time, or refuse the row `source`."""
    if (value := number_of(cell)) is None or not 0 <= value < 1e9:
        raise InputError(f"{source}: '{cell}' is no time in seconds; correct it")
    return value


def _recording_names(name: str) -> tuple[str, ...]:
    """Return what the recording of a file such as ``a.Table.1.selections.txt`` may be called."""
    folder, slash, rest = name.rpartition("/")
    parts = rest.split(".")
    stems = [".".join(parts[:count]) for count in range(len(parts) - 1, 0, -1)]
    stems.append(re.sub(r"[_ -](labels?|annotations?)$", "", parts[0], flags=re.IGNORECASE))
    return tuple(dict.fromkeys([*(folder + slash + stem for stem in stems), *stems]))
