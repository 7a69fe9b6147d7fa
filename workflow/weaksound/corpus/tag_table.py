"""Reading a table of tags as a spreadsheet or a person saved it."""

import csv
import io
import logging
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from weaksound.core.errors import InputError

logger = logging.getLogger(__name__)

MAX_MEGABYTES = 200
TAG_SEPARATOR = "|"
_FILE_COLUMNS = ("filename", "filepath", "path", "fname", "file", "recording")
_TAG_COLUMNS = ("tags", "tag", "eventlabels", "eventlabel", "labels", "label")
_GROUP_COLUMNS = ("group", "groups")
_PRESENT = re.compile(r"1([.,]0+)?|x|y|yes|true")
_ABSENT = re.compile(r"0([.,]0+)?|n|no|false|-|")
# What R, pandas and databases write in an empty cell.
_NO_VALUE = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "-")

_Row = tuple[int, list[str]]


@dataclass(frozen=True)
class TaggedFile:
    """A recording, with everything that the table says about it."""

    path: str
    tags: list[str]
    group: str


@dataclass(frozen=True)
class TagRow:
    """One row of a table, with the file's name as it is written there."""

    line: int
    name: str
    tags: list[str]
    group: str


@dataclass(frozen=True)
class TagTable:
    """A table's rows, and what was passed over."""

    rows: list[TagRow]
    ignored_columns: list[str]


def parse_tag_table(table: Path) -> TagTable:
    """Read a table, without looking for the files that it names."""
    header, rows = _read_cells(table)
    file_column = _find_column(table, header, _FILE_COLUMNS)
    group_column = _find_column(table, header, _GROUP_COLUMNS)
    assert file_column is not None
    row_tags, ignored = _read_tags(table, header, rows, {file_column, group_column})

    # The commonest spelling names a class.
    spelling: dict[str, str] = {}
    uses = Counter(tag for tags in row_tags for tag in tags)
    for tag in sorted(uses, key=lambda tag: (-uses[tag], tag)):
        spelling.setdefault(tag.casefold(), tag)

    parsed = [
        TagRow(
            line,
            cells[file_column],
            [spelling[key] for key in sorted({tag.casefold() for tag in tags})],
            "" if group_column is None else cells[group_column].casefold(),
        )
        for (line, cells), tags in zip(rows, row_tags, strict=True)
    ]
    return TagTable(parsed, ignored)


def read_tag_table(table: Path, files: list[str], root: Path) -> list[TaggedFile]:
    """Match a table's rows to `files`, the paths below `root`, and return them sorted by path."""
    parsed = parse_tag_table(table)
    if parsed.ignored_columns:
        logger.warning("%s: ignoring the columns %s", table, ", ".join(parsed.ignored_columns))
    paths = _find_files(table, [(row.line, row.name) for row in parsed.rows], files, root)
    tags_of: dict[str, set[str]] = defaultdict(set)
    group_of: dict[str, str] = {}
    for row, path in zip(parsed.rows, paths, strict=True):
        tags_of[path].update(row.tags)
        if group_of.setdefault(path, row.group) != row.group:
            raise InputError(f"{table}, line {row.line}: {path} is in two groups; keep one")
    if any(group_of.values()) and (loose := [path for path in paths if not group_of[path]]):
        # Merged cells export like this, and guessing would put one site on both sides of a split.
        raise InputError(f"{table}: {len(loose)} rows have no group, such as {loose[0]}; "
                         "fill in every row, or none")  # fmt: skip
    return [
        TaggedFile(path, sorted(tags_of[path], key=str.casefold), group_of[path])
        for path in sorted(tags_of)
    ]


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split())


def _column_key(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.casefold())


def _read_cells(table: Path) -> tuple[list[str], list[_Row]]:
    """Return the header, and the numbered rows below it, each as wide as the header."""
    if table.stat().st_size > MAX_MEGABYTES * 1e6:
        raise InputError(f"{table}: over the limit of {MAX_MEGABYTES} MB for a table of tags")
    try:
        text = table.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{table}: not UTF-8 text; save it as 'CSV UTF-8'") from None

    skipped, separator = _find_header(table, text)
    lines = islice(io.StringIO(text), skipped, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        raw = [(skipped + reader.line_num, cells) for cells in reader]
    except csv.Error as error:
        line = skipped + reader.line_num
        raise InputError(f"{table}, line {line}: {error}; check its quotation marks") from None

    header = [_tidy(cell) for cell in raw[0][1]]
    while not header[-1]:
        header.pop()
    rows = []
    for line, raw_cells in raw[1:]:
        if any("\n" in cell and f"{separator}" in cell.partition("\n")[2] for cell in raw_cells):
            raise InputError(f"{table}, line {line}: a cell spans rows; check the quotation marks")
        cells = [_tidy(cell.strip().replace("\n", TAG_SEPARATOR)) for cell in raw_cells]
        if any(cells[len(header) :]):
            raise InputError(
                f"{table}, line {line}: more cells than columns; put a list of tags in quotes"
            )
        cells = (cells + [""] * len(header))[: len(header)]
        if any(cells) and cells != header:
            rows.append((line, cells))
    if not rows:
        raise InputError(f"{table}: no rows below the header; add one for each recording")
    return header, rows


def _find_header(table: Path, text: str) -> tuple[int, str]:
    """Return how many lines precede the header, and the separator that it uses."""
    for number, line in enumerate(islice(io.StringIO(text), 50)):
        for separator in "\t;,":
            keys = [key for key in map(_column_key, line.split(separator)) if key]
            if len(keys) > 1 and set(keys) & set(_FILE_COLUMNS):
                return number, separator
    raise InputError(
        f"{table}: no header row; start with 'filename,tags', or with 'filename' and a column "
        "for each class, separated by commas, semicolons or tabs"
    )


def _find_column(table: Path, header: list[str], names: tuple[str, ...]) -> int | None:
    keys = [_column_key(cell) for cell in header]
    name = next((name for name in names if name in keys), None)
    if name and keys.count(name) > 1:
        raise InputError(f"{table}: two columns are called '{name}'; merge or rename them")
    return keys.index(name) if name else None


def _read_tags(
    table: Path, header: list[str], rows: list[_Row], taken: set[int | None]
) -> tuple[list[list[str]], list[str]]:
    tag_column = _find_column(table, header, _TAG_COLUMNS)
    others = [i for i, name in enumerate(header) if name and i not in {*taken, tag_column}]
    if tag_column is None:
        return [
            [header[i] for i in others if _is_marked(table, header, row, i)] for row in rows
        ], []
    return [_split_tags(cells[tag_column]) for _, cells in rows], [header[i] for i in others]


def _split_tags(cell: str) -> list[str]:
    if cell in _NO_VALUE:
        return []
    is_list = cell.startswith("[") and cell.endswith("]")  # as pandas saves a list
    tags = re.split(r"[,;|]", cell[1:-1] if is_list else cell)
    return [tag for raw in tags if (tag := raw.strip(" '\"" if is_list else " "))]


def _is_marked(table: Path, header: list[str], row: _Row, column: int) -> bool:
    line, cells = row
    if TAG_SEPARATOR in header[column]:
        raise InputError(f"{table}: take the '{TAG_SEPARATOR}' out of the class '{header[column]}'")
    if _PRESENT.fullmatch(cells[column].casefold()):
        return True
    if _ABSENT.fullmatch(cells[column].casefold()) or cells[column] in _NO_VALUE:
        return False
    raise InputError(
        f"{table}, line {line}: '{cells[column]}' in the class column '{header[column]}' is "
        "neither 1 nor 0; correct it, remove the column, or call it 'tags' or 'group'"
    )


def _find_files(
    table: Path, names: list[tuple[int, str]], files: list[str], root: Path
) -> list[str]:
    """Find each named file by its path or an unambiguous end of it, with or without suffix."""
    exact = {_tidy(path): path for path in files}
    endings = defaultdict(list)
    for path in files:
        parts = _tidy(path).casefold().split("/")
        for ending in ("/".join(parts[start:]) for start in range(len(parts))):
            endings[ending].append(path)
            endings[ending.rpartition(".")[0]].append(path)

    paths, faults = [], []
    for line, written in names:
        name = written.replace("\\", "/").removeprefix("./")
        for prefix in (root.absolute(), root):
            name = name if name in exact else name.removeprefix(f"{prefix}/")
        matches = [exact[name]] if name in exact else endings.get(name.casefold(), [])
        if len(matches) == 1:
            paths.append(matches[0])
        else:
            cause = f"could be {' or '.join(matches[:2])}" if matches else f"is not in {root}"
            faults.append(f"\n  line {line}: '{written}' {cause}")
    if faults:
        raise InputError(f"{table}: correct or remove these rows.{''.join(faults)}")
    return paths
