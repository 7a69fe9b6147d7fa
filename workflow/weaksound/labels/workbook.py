"""The cells of an .xlsx workbook, as text."""

import io
import zipfile
from pathlib import Path
from typing import Any

from weaksound.core.errors import InputError

UNCALCULATED = "#UNCALCULATED!"
"""Stands for a formula whose value was not saved."""


def visible_worksheets(path: Path, most_bytes: float) -> dict[str, list[list[str]]]:
    """Return the rows of each worksheet that a person sees, by its title."""
    import openpyxl  # late, since every run of the workflow imports this module

    file = io.BytesIO(path.read_bytes())
    try:
        if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > most_bytes:
            raise InputError(f"{path}: over the limit of {most_bytes / 1e6:g} MB for a table")
        # One view has the values, and the other the formulas and the merged cells.
        shown = openpyxl.load_workbook(file, read_only=True, data_only=True)
        typed = openpyxl.load_workbook(file).worksheets
        return {
            sheet.title: _rows(shown[sheet.title], sheet)
            for sheet in typed
            if sheet.sheet_state == "visible"
        }
    except (zipfile.BadZipFile, KeyError, SyntaxError, ValueError):
        raise InputError(f"{path}: not a whole .xlsx workbook; save it again") from None


def _rows(shown: Any, typed: Any) -> list[list[str]]:
    shown.reset_dimensions()  # some writers understate them
    rows = [[_text(cell, typed) for cell in cells] for cells in shown.iter_rows()]
    for left, top, right, bottom in (merged.bounds for merged in typed.merged_cells.ranges):
        rows += [[] for _ in range(bottom - len(rows))]
        for cells in rows[top - 1 : bottom]:
            cells += [""] * (right - len(cells))
            cells[left - 1 : right] = [rows[top - 1][left - 1]] * (right - left + 1)
    return rows


def _text(cell: Any, typed: Any) -> str:
    if cell.value is None:
        # A formula that gave empty text is of the type "str", and padding has no row.
        is_stored = cell.data_type == "n" and hasattr(cell, "row")
        is_formula = is_stored and typed.cell(cell.row, cell.column).data_type == "f"
        return UNCALCULATED if is_formula else ""
    is_whole = isinstance(cell.value, float) and cell.value.is_integer()
    return f"{cell.value:.0f}" if is_whole else str(cell.value)
