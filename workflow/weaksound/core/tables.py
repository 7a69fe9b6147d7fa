"""The CSV files that weaksound writes, safe to open in a spreadsheet.

Only reading imports pandas, which `predict` would otherwise wait for in vain.
"""

from __future__ import annotations

import csv
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, TypeAlias

from weaksound.core.storage import atomic, write_text

if TYPE_CHECKING:
    import pandas as pd

Row: TypeAlias = Iterable[object]

# Apostrophes that were there already are escaped too, so that reading undoes writing exactly.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_TEXT_COLUMNS = (
    "path",
    "label",
    "group",
    "official_fold",
    "digest",
    "original",
    "predicted",
    "class",
    "model",
    "baseline",
    "site",
    "time",
    "day",
    "note",
)


def as_text(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def excel_mark(text: str) -> str:
    """Return the byte order mark without which Excel garbles accents, if `text` needs it."""
    return "" if text.isascii() else "\ufeff"


def restore_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _map_distinct(column: pd.Series, function: Callable[[Any], object]) -> pd.Series:
    """Call `function` once per value: a long table repeats a few names."""
    return column.map({value: function(value) for value in column.dropna().unique()})


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write `table` atomically, without its index."""
    escaped = {
        name: _map_distinct(table[name], as_text) for name in table if table[name].dtype.kind == "O"
    }
    text = table.assign(**escaped).rename(columns=as_text).to_csv(index=False)
    write_text(path, excel_mark(text) + text)


@contextmanager
def table_writer(path: Path, columns: Sequence[str]) -> Iterator[Callable[[Iterable[Row]], None]]:
    """Yield a function that adds rows to a table which is too long to hold in memory.

    The file comes out as that of `write_table` does. Its rows wait in a temporary file, because
    only the last of them shows whether it must start with `excel_mark`.
    """
    with (
        atomic(path) as partial,
        TemporaryFile("w+", encoding="utf-8", newline="", dir=path.parent) as body,
    ):
        writer = csv.writer(body, lineterminator="\n")
        writer.writerow(columns)
        yield lambda rows: writer.writerows(map(as_text, row) for row in rows)
        body.seek(0)
        mark = next(filter(None, map(excel_mark, body)), "")
        body.seek(0)
        with partial.open("w", encoding="utf-8", newline="") as file:
            file.write(mark)
            shutil.copyfileobj(body, file)


def printable(name: str) -> str:
    """Spell out the bytes of a file's name that are not UTF-8, so that a table can hold it."""
    return os.fsencode(name).decode(errors="backslashreplace")


def read_table(path: Path) -> pd.DataFrame:
    """Read what `write_table` wrote. Names such as ``NA`` or ``001`` stay text."""
    import pandas as pd

    table = pd.read_csv(
        path,
        dtype=dict.fromkeys(_TEXT_COLUMNS, str),
        keep_default_na=False,
        na_values=[""],
    )
    for column in table.columns.intersection(_TEXT_COLUMNS):
        table[column] = _map_distinct(table[column].fillna(""), restore_text)
    return table.rename(columns=restore_text)


def read_tables(paths: Iterable[Path]) -> pd.DataFrame:
    """Read tables with the same columns into one."""
    import pandas as pd

    return pd.concat(map(read_table, paths), ignore_index=True)
