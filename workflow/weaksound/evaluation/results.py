"""Reading the files of many runs as one table, and writing a table of results."""

import json
from pathlib import Path

import pandas as pd

from weaksound.core.storage import write_text
from weaksound.core.tables import read_tables, write_table
from weaksound.evaluation.latex import to_latex


def write_results(paths: list[Path], table: pd.DataFrame) -> None:
    """Write `table` to each path, as CSV or as LaTeX by its suffix."""
    for path in paths:
        if path.suffix == ".tex":
            write_text(path, to_latex(table))
        else:
            write_table(path, table)


def read_summaries(paths: list[Path]) -> pd.DataFrame:
    """Return a row per run's scores.json."""
    return _with_repeats(pd.DataFrame([json.loads(path.read_bytes()) for path in paths]))


def read_runs(paths: list[Path]) -> pd.DataFrame:
    """Join one table of each run."""
    return _with_repeats(read_tables(paths))


def read_decisions(paths: list[Path]) -> pd.DataFrame:
    """Join the runs' predictions, and mark which are `correct`."""
    predictions = read_runs(paths)
    return predictions.assign(correct=predictions["label"] == predictions["predicted"])


def _with_repeats(table: pd.DataFrame) -> pd.DataFrame:
    """Give the first runs 0. They name no repeat, so as to outlast a change of `repeats`."""
    if "repeat" in table:
        table["repeat"] = table.pop("repeat").fillna(0).astype(int)
    return table
