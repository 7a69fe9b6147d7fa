"""Which of a table's columns name the file, the tags and the group. In doubt, the user says."""

import json
import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NoReturn

from weaksound.core.errors import InputError
from weaksound.corpus.discover import is_audio
from weaksound.corpus.settings import Columns
from weaksound.corpus.tables.cells import is_nothing, mark_of, number_of
from weaksound.corpus.tables.sheet import Sheet, key_of

FILE_NAMES = (
    *("filename", "filepath", "path", "fname", "file", "recording"),
    *("audiofilename", "audiofile", "audiopath", "slicefilename", "soundfile", "itemid", "ytid"),
)
TAG_NAMES = (
    *("tags", "tag", "eventlabels", "eventlabel", "labels", "label"),
    *("positivelabels", "primarylabel"),
)
# These may also describe a recording whose classes stand in other columns.
LOOSE_TAG_NAMES = ("category", "class", "classes", "classname", "species", "scenelabel")
GROUP_NAMES = ("group", "groups")
_FURTHER_TAGS = re.compile(r"secondary(label|tag)s?|(tag|label|species)\d+")
_NEVER_CLASSES = re.compile(
    r"(clip)?(start|begin|end|stop(?=.))(time)?(s|sec|seconds)?|onset|offset|duration|length"
    r"|seconds"
    r"|time|date|year|month|week|day|hour|fold|split|take|id|index|unnamed\d+|channels?|samplerate"
    r"|lat(itude)?|lon(gitude)?|rating|(manually)?(checked|verified|reviewed)|datasetid|site(id)?"
    r"|notes?|remarks?|comments?"
)
# Public data sets that say more than a header's names show: (a telling set of columns, its roles).
_LAYOUTS = (
    ({"target", "category", "srcfile"}, Columns(tags=["category"], group="src_file")),  # ESC-50
    ({"fsid", "classid", "class"}, Columns(tags=["class"], group="fsID")),  # UrbanSound8K
    ({"sensorid", "annotatorid", "audiofilename"}, Columns(group="sensor_id")),  # SONYC-UST
)


@dataclass(frozen=True)
class Roles:
    """Column numbers. `lists` hold tags, and each of `marks` is one class."""

    file: int
    lists: list[int]
    marks: list[int]
    group: int | None
    fold: int | None


def header_merit(cells: list[str], given: Columns) -> int:
    """Return how much a row looks like the header."""
    if any(map(_names_audio, cells)):
        return -1
    keys = set(map(key_of, cells)) - {""}
    named = set(map(key_of, [given.file or "", given.label or "", *given.tags]))
    files = {key_of(given.file)} if given.file else set(FILE_NAMES)
    return 3 * bool(keys & files) + len(keys & {*TAG_NAMES, *GROUP_NAMES, *named})


def assign_roles(sheet: Sheet, given: Columns, key: str) -> Roles:
    """Return each column's role. `given` is the setting `key`; the rest follows from the table."""
    keys = [key_of(name) for name in sheet.header]
    known = next((roles for telling, roles in _LAYOUTS if telling <= set(keys)), Columns())
    ignored = {named_column(sheet, name, f"{key}.ignore") for name in given.ignore}
    file = file_column(sheet, given, key)
    group_name = given.group or known.group
    group = (
        named_column(sheet, group_name, f"{key}.group") if group_name else sheet.find(*GROUP_NAMES)
    )
    fold = named_column(sheet, given.fold, f"{key}.fold") if given.fold else None
    free = [
        i for i, name in enumerate(sheet.header) if name and i not in {file, group, fold, *ignored}
    ]

    chosen = [named_column(sheet, name, f"{key}.tags") for name in given.tags or known.tags]
    chosen = chosen or _tag_columns(sheet, free, key) or _class_columns(sheet, free, key)
    marks = [index for index in chosen if _is_ticked(sheet, index)]
    if passed := [sheet.header[index] for index in free if index not in chosen]:
        hint = "; to train on its times, give it as annotations" * ("onset" in keys)
        sheet.notes.append(f"ignoring the columns {', '.join(passed)}{hint}")
    lists = [index for index in chosen if index not in marks]
    return Roles(file, lists, marks, None if group in ignored else group, fold)


def file_column(sheet: Sheet, given: Columns, key: str) -> int:
    """Return the column that is named as a file's is, or else the only one of such names."""
    if any(map(_names_audio, sheet.header)):
        raise InputError(
            f"{sheet.path}: no header row; start with 'filename,tags', or with 'filename' and a "
            "column for each class"
        )
    if given.file:
        return named_column(sheet, given.file, f"{key}.file")
    if (found := sheet.find(*FILE_NAMES)) is not None:
        return found
    columns = [i for i in range(len(sheet.header)) if all(map(_names_audio, sheet.column(i)))]
    if len(columns) != 1:
        ask(
            sheet,
            key,
            "it is not clear which column names the file",
            "file: COLUMN, tags: [COLUMN]",
        )
    return columns[0]


def named_column(sheet: Sheet, name: str, key: str) -> int:
    """Return the column that the setting `key` names."""
    if (found := sheet.find(name)) is None:
        raise InputError(f"{key}: {sheet.path} has no column '{name}'; it has {_listed(sheet)}")
    return found


def ask(sheet: Sheet, key: str, doubt: str, setting: str, line: int | None = None) -> NoReturn:
    """Refuse to guess, and show what to write."""
    where = f"{sheet.path}, line {line}" if line else sheet.path
    raise InputError(
        f"{where}: {doubt}. Its columns are {_listed(sheet)}; set {key}: {{{setting}}}"
    )


def _tag_columns(sheet: Sheet, free: list[int], key: str) -> list[int]:
    keys = {index: key_of(sheet.header[index]) for index in free}
    further = [i for i in free if _FURTHER_TAGS.fullmatch(keys[i])]
    if (main := sheet.find(*(name for name in TAG_NAMES if name in keys.values()))) is not None:
        return [main, *further]
    loose = [i for i in free if keys[i] in LOOSE_TAG_NAMES and not _is_ticked(sheet, i)]
    further = [i for i in further if not _is_ticked(sheet, i) or not any(sheet.column(i))]
    rivals = [i for i in free if _is_ticked(sheet, i) and not _NEVER_CLASSES.fullmatch(keys[i])]
    rivals = [i for i in rivals if any(sheet.column(i))]
    if len(loose) > 1 or ((loose or further) and rivals):
        choice = f"tags: [{_quoted(sheet.header[(loose + further)[0]])}]"
        ask(sheet, key, "several columns could hold the classes", choice)
    return loose + further if any(any(sheet.column(i)) for i in loose + further) else []


def _class_columns(sheet: Sheet, free: list[int], key: str) -> list[int]:
    """Return the columns of marks. One of text is passed over, and one in between is refused."""
    presences = [i for i in free if sheet.header[i].casefold().endswith("_presence")]
    classes = []
    for index in presences or free:
        name, filled = (
            sheet.header[index],
            [r for r in sheet.rows if not is_nothing(r.cells[index])],
        )
        odd = [row for row in filled if mark_of(row.cells[index]) is None]
        is_text = all(number_of(row.cells[index]) is None for row in filled)
        if _NEVER_CLASSES.fullmatch(key_of(name)) or (is_text and 2 * len(odd) > len(filled)):
            continue
        if odd:
            doubt = f"'{odd[0].cells[index]}' in the class column '{name}' is neither 1 nor 0"
            fix = f"ignore: [{_quoted(name)}]"
            ask(sheet, key, f"{doubt}; correct it, if that is a class", fix, odd[0].line)
        classes.append(index)
    if not any(mark_of(cell) for index in classes for cell in sheet.column(index)):
        ask(sheet, key, "no column is clearly one of tags, or of a class", "tags: [COLUMN]")
    return classes


def _is_ticked(sheet: Sheet, index: int) -> bool:
    """Whether a column holds marks. Under a heading for tags, the letters x, y and n are tags."""
    cells, name = set(sheet.column(index)), key_of(sheet.header[index])
    if name in TAG_NAMES + LOOSE_TAG_NAMES and {"x", "y"} <= set(map(str.casefold, cells)):
        return False
    return all(mark_of(cell) is not None for cell in cells)


def _names_audio(cell: str) -> bool:
    return is_audio(PurePosixPath(PurePosixPath(cell.replace("\\", "/")).name))


def _listed(sheet: Sheet) -> str:
    names = [name for name in sheet.header if name]
    return ", ".join(names[:40]) + ", …" * (len(names) > 40)


def _quoted(name: str) -> str:
    return name if name.isidentifier() else json.dumps(name, ensure_ascii=False)
