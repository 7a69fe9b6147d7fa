"""Which of a table's columns holds what. In doubt, the user says."""

import json
from pathlib import PurePosixPath, PureWindowsPath
from typing import NamedTuple, NoReturn

from weaksound.audio.discover import is_audio
from weaksound.core.errors import InputError
from weaksound.labels import layouts
from weaksound.labels.cells import answer_of, is_nothing, is_unsure, mark_of, number_of
from weaksound.labels.layouts import BOOKKEEPING, CONFIRMS, MEASURE, REJECTS, Layout
from weaksound.labels.named_columns import Columns
from weaksound.labels.sheet import UNREADABLE, Sheet, key_of, keys_of

_TIMES = ("onset", "offset", "duration", "file_offset", "end_file")


class Roles(NamedTuple):
    """Column numbers. `lists` hold labels, each of `marks` is one class, and `of` has the rest."""

    of: dict[str, int]
    lists: list[int]
    marks: list[int]


class _Doubt(Exception):  # noqa: N818
    """What is not clear, and the setting that would settle it."""


def refuse_absent_columns(sheets: list[Sheet], given: Columns, key: str) -> None:
    """Refuse a name in the setting `key` that none of the tables has. It need not be in all."""
    for role, name in given.named():
        if not any(key_of(name) in sheet.keys for sheet in sheets):
            path, listed = sheets[0].path, ", ".join(filter(None, sheets[0].header))
            raise InputError(f"{key}.{role}: {path} has no column '{name}'; it has {listed}")


def layout_of(sheet: Sheet) -> Layout:
    """Return the known layout that a table has, or else the plain one."""
    known = layouts.LAYOUTS.values()
    fitting = (layout for layout in known if set(keys_of(layout.telling)) <= set(sheet.keys))
    return next(fitting, Layout())


def find_roles(sheet: Sheet, given: Columns) -> dict[str, int]:
    """Return the column of each role, by the user's names, the layout's, and then the usual."""
    layout = layout_of(sheet)
    wanted: list[tuple[str, tuple[str, ...]]] = [
        (role, (key_of(name),)) for role, name in given.named()
    ]
    for names in (layout.roles, layouts.NAMES):
        wanted += [(role, keys_of(spellings)) for role, spellings in names.items()]
    roles: dict[str, int] = {}
    taken: set[str] = set()
    for role, keys in wanted:
        # One column may give both the groups and the folds, if the user says so.
        free = [key for key in keys if key not in taken or getattr(given, role, None)]
        if role in ("ignore", "tags", "label"):
            taken.update(keys)
        elif role not in roles and (index := sheet.find(*free)) is not None:
            roles[role] = index
            taken.add(sheet.keys[index])
    if given.duration and not given.offset and "duration" in roles:
        roles.pop("offset", None)
    return roles


def keys_beside_labels(sheets: list[Sheet]) -> set[str]:
    """Return the columns that some timed table fills beside one that is named for labels."""
    names, beside = set(keys_of(f"{layouts.TAG_NAMES} {layouts.EVENT_NAMES}")), set[str]()
    for sheet in (sheet for sheet in sheets if sheet.timed):
        filled = {key for index, key in enumerate(sheet.keys) if any(sheet.column(index))}
        if filled & names:
            beside |= filled - names
    return beside


def assign_roles(sheet: Sheet, given: Columns, key: str, beside: set[str]) -> Roles:
    """Return each column's role. `given` is the setting `key`; the rest follows from the table.

    `beside` are the `keys_beside_labels` of all the tables that it came with.
    """
    try:
        return _assign_roles(sheet, given, beside)
    except _Doubt as doubt:
        cause, setting, *line = doubt.args
        where = f"{sheet.path}, line {line[0]}" if line else sheet.path
        listed = ", ".join(filter(None, sheet.header))
        raise InputError(
            f"{where}: {cause}. Its columns are {listed}; set {key}: {{{setting}}}"
        ) from None


def names_audio(cell: str) -> bool:
    """Whether a cell is the path of a recording."""
    return "." in cell and is_audio(PurePosixPath(PureWindowsPath(cell).name))


def _assign_roles(sheet: Sheet, given: Columns, beside: set[str]) -> Roles:
    roles = find_roles(sheet, given)
    if not sheet.timed:
        roles = {role: index for role, index in roles.items() if role not in _TIMES}
    elif "onset" not in roles or not ("offset" in roles or "duration" in roles):
        _ask("no header row names an onset and an offset", "onset: COLUMN, offset: COLUMN")
    if not sheet.rows:
        return Roles(roles, [], [])
    if "site" in roles and _is_ticked(sheet, roles["site"]):  # a recorder may be an instrument
        del roles["site"]
    if (file := _file_column(sheet, roles.get("file"), given)) is not None:
        roles["file"] = file

    ignored = {*map(key_of, given.ignore), *keys_of(layout_of(sheet).roles.get("ignore", ""))}
    free = [i for i, name in enumerate(sheet.header) if name and sheet.keys[i] not in ignored]
    free = [index for index in free if index not in roles.values()]
    lists, marks = _label_columns(sheet, free, given, beside)
    if "present" in roles and not (lists or sheet.timed or given.present):
        marks.append(roles.pop("present"))  # among columns of classes, it is one more
    if not (sheet.timed or lists or any(mark_of(c) for i in marks for c in sheet.column(i))):
        _ask("no column is clearly one of tags, or of a class", "tags: [COLUMN]")
    sheet.refuse_unreadable([*roles.values(), *lists, *marks])

    passed = [i for i in free if i not in lists + marks and not MEASURE.fullmatch(sheet.header[i])]
    for index in passed:
        if _may_deny(sheet, index, lists):
            name = _quoted(sheet.header[index])
            doubt = f"the column {name} may say which rows are wrong"
            _ask(doubt, f"present: {name}}} if its yes confirms a row, or else {{ignore: [{name}]")
    if passed:
        hint = "; to train on its times, give it as annotations" * (
            "onset" in sheet.keys and not sheet.timed
        )
        sheet.notes.append(
            f"ignoring the columns {', '.join(sheet.header[i] for i in passed)}{hint}"
        )
    return Roles(roles, lists, marks)


def _file_column(sheet: Sheet, named: int | None, given: Columns) -> int | None:
    """Return the column that says most about the file. Timed labels may have none."""
    if named is None:
        found = [i for i in range(len(sheet.header)) if all(map(names_audio, sheet.column(i)))]
        if len(found) > 1 or not (found or sheet.timed):
            _ask("it is not clear which column names the file", "file: COLUMN, tags: [COLUMN]")
        return found[0] if found else None
    # Of a name and its path, only the path tells apart the files of two sites.
    for index, key in enumerate(sheet.keys):
        if index != named and key in keys_of(layouts.NAMES["file"]) and not given.file:
            pairs = zip(sheet.column(index), sheet.column(named), strict=True)
            if all(path.endswith((f"/{name}", f"\\{name}")) for path, name in pairs):
                return index
    return named


def _label_columns(
    sheet: Sheet, free: list[int], given: Columns, beside: set[str]
) -> tuple[list[int], list[int]]:
    """Return the columns that hold labels, and those that are each one class."""
    label = sheet.find(given.label or "")
    tags = [index for name in given.tags if (index := sheet.find(name)) is not None]
    if sheet.timed and label is not None:
        return [label], []
    chosen = tags or ([] if label is None else [label])
    if not chosen:
        chosen = _by_name(sheet, free, layout_of(sheet).roles.get("label", ""))
        chosen = chosen or _by_name(sheet, free, layouts.TAG_NAMES)
        if sheet.timed:
            return (chosen, []) if chosen else _event_columns(sheet, free, given, beside)
        chosen = chosen or _loose_columns(sheet, free) or _class_columns(sheet, free)
    marks = [index for index in chosen if _is_ticked(sheet, index)]
    return [index for index in chosen if index not in marks], marks


def _by_name(sheet: Sheet, free: list[int], names: str) -> list[int]:
    """Return the column with the first of these names, and any that continue it."""
    main = sheet.find(*(key for key in keys_of(names) if key in {sheet.keys[i] for i in free}))
    further = [index for index in free if layouts.FURTHER_TAGS.fullmatch(sheet.keys[index])]
    return [] if main is None else [main, *further]


def _loose_columns(sheet: Sheet, free: list[int]) -> list[int]:
    """Return the columns whose names suggest tags, if no others could hold the classes."""
    filled = [index for index in free if any(sheet.column(index))]
    ticked = [index for index in filled if _is_ticked(sheet, index)]
    texts = [index for index in filled if index not in ticked]
    loose = [i for i in texts if sheet.keys[i] in keys_of(layouts.LOOSE_TAG_NAMES)]
    chosen = loose + [i for i in texts if layouts.FURTHER_TAGS.fullmatch(sheet.keys[i])]
    if len(loose) > 1 or (chosen and any(_may_be_class(sheet, index) for index in ticked)):
        choice = f"tags: [{_quoted(sheet.header[chosen[0]])}]"
        _ask("several columns could hold the classes", choice)
    return chosen


def _class_columns(sheet: Sheet, free: list[int]) -> list[int]:
    """Return the columns of marks. One of text is passed over, and one in between is refused."""
    presences = [i for i in free if sheet.header[i].casefold().endswith("_presence")]
    classes = []
    for index in presences or free:
        filled = [row for row in sheet.rows if not is_nothing(row.cells[index])]
        cells = [row.cells[index] for row in filled]
        odd = [row for row in filled if mark_of(row.cells[index]) is None]
        is_text = all(number_of(cell) is None for cell in cells) and 2 * len(odd) > len(filled)
        if not _may_be_class(sheet, index) or (is_text and not all(map(UNREADABLE.match, cells))):
            continue
        sheet.refuse_unreadable([index])
        if odd:
            name, (line, cells) = sheet.header[index], odd[0]
            doubt = f"'{cells[index]}' in the class column '{name}' is neither 1 nor 0"
            _ask(f"{doubt}; correct it, if that is a class", f"ignore: [{_quoted(name)}]", line)
        classes.append(index)
    return classes


def _event_columns(
    sheet: Sheet, free: list[int], given: Columns, beside: set[str]
) -> tuple[list[int], list[int]]:
    """Return the one column that can hold the label, or else those of classes; perhaps none."""
    free = [index for index in free if not MEASURE.fullmatch(sheet.header[index])]
    filled = [index for index in free if any(sheet.column(index))]
    for_labels = [index for index in free if sheet.keys[index] in keys_of(layouts.EVENT_NAMES)]
    named = [index for index in for_labels if index in filled]
    if not named:  # what stands beside the labels in another table is no label here
        filled = [index for index in filled if sheet.keys[index] not in beside]
    possible = [index for index in filled if _may_be_class(sheet, index)]
    texts = [
        i for i in possible if any(cell and number_of(cell) is None for cell in sheet.column(i))
    ]
    texts = [index for index in texts if not _is_ticked(sheet, index)]
    # An empty column for labels leaves open whether another holds them, or nobody gave any.
    if filled and not given.label and (named or not for_labels):
        if len(named or texts) == 1:
            return named or texts, []
        if possible and not (named or texts) and not layout_of(sheet).times_run_on:
            return [], _class_columns(sheet, free)
    if filled:
        _ask("it is not clear which column holds the label", "label: COLUMN")
    return for_labels[:1], []


def _may_be_class(sheet: Sheet, index: int) -> bool:
    key = sheet.keys[index]
    return not any(pattern.fullmatch(key) for pattern in (BOOKKEEPING, CONFIRMS, REJECTS))


def _is_ticked(sheet: Sheet, index: int) -> bool:
    """Whether a column holds marks. Under a heading for tags, those that could be tags are."""
    cells = {cell.casefold() for cell in sheet.column(index)}
    is_for_tags = sheet.keys[index] in keys_of(f"{layouts.TAG_NAMES} {layouts.LOOSE_TAG_NAMES}")
    if is_for_tags and ({"x", "y"} <= cells or cells & {"pos", "neg", "unk"}):
        return False
    return all(mark_of(cell) is not None for cell in cells)


def _may_deny(sheet: Sheet, index: int, lists: list[int]) -> bool:
    """Whether a column that is not read may say that some label is wrong."""
    rows = [cells for _, cells in sheet.rows if not lists or any(cells[i] for i in lists)]
    cells, key = {row[index] for row in rows}, sheet.keys[index]
    if CONFIRMS.fullmatch(key):
        return any(cells) and not all(map(answer_of, cells))
    if REJECTS.fullmatch(key):
        return any(mark_of(cell) is not False for cell in cells)
    said = [cell for cell in cells if not is_nothing(cell) and not is_unsure(cell)]
    answers = set(map(answer_of, said))
    # Zeros alone, or among other numbers, are a count. An "n" among other letters is a code.
    words = [cell for cell in said if answer_of(cell) is False and number_of(cell) is None]
    is_denial = answers == {True, False} or any(len(w) > 1 or None not in answers for w in words)
    return is_denial and not BOOKKEEPING.fullmatch(key)


def _ask(doubt: str, setting: str, *line: int) -> NoReturn:
    raise _Doubt(doubt, setting, *line)


def _quoted(name: str) -> str:
    return name if name.isidentifier() else json.dumps(name, ensure_ascii=False)
