"""Reading a table of tags."""

from pathlib import Path

from weaksound.core.errors import InputError
from weaksound.corpus.settings import Columns
from weaksound.corpus.tables.cells import mark_of, tags_of
from weaksound.corpus.tables.columns import assign_roles, header_merit
from weaksound.corpus.tables.facts import Fact, Facts
from weaksound.corpus.tables.sheet import key_of, read_sheet


def read_tags(path: Path, columns: Columns, key: str) -> Facts:
    """Read a table, without looking for the files that it names. `key` is that of `columns`."""
    sheet = read_sheet(path, lambda cells: header_merit(cells, columns))
    if not sheet.rows and header_merit(sheet.header, columns) > 0:
        raise InputError(f"{path}: no rows below the header; add one for each recording")
    roles = assign_roles(sheet, columns, key)
    is_video = key_of(sheet.header[roles.file]) == "ytid"
    rows = []
    for line, cells in sheet.rows:
        tags = [tag for index in roles.lists for tag in tags_of(cells[index])]
        tags += [sheet.header[index] for index in roles.marks if mark_of(cells[index])]
        group, fold = ("" if i is None else cells[i].casefold() for i in (roles.group, roles.fold))
        name = cells[roles.file]
        # AudioSet's downloaders put a Y before a video's name, or the clip's times after it.
        names = (name, f"Y{name}", f"{name}_*", f"Y{name}_*") if is_video else (name,)
        rows.append(Fact(f"{path}, line {line}", names, tuple(tags), group=group, fold=fold))
    return Facts(rows, [f"{path}: {note}" for note in sheet.notes])
