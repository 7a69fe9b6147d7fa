"""Reading the files of many runs as one table, and writing a table of results."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from weaksound.core.storage import write_text
from weaksound.core.tables import read_table, read_tables, write_table
from weaksound.evaluation.latex import to_latex


def write_results(paths: list[Path], table: pd.DataFrame, settings: Sequence[str] = ()) -> None:
    """Write `table` to each path, as CSV or as LaTeX by its suffix.

    The columns `settings` hold a user's values, which are never rounded.
    """
    table = table.assign(**{name: table[name].convert_dtypes() for name in settings})
    for path in paths:
        if path.suffix == ".tex":
            as_written = {name: table[name].astype("string") for name in settings}
            write_text(path, to_latex(table.assign(**as_written)))
        else:
            write_table(path, table)


def read_summaries(paths: list[Path]) -> pd.DataFrame:
    """Return a row per run's scores.json."""
    return _with_repeats(pd.DataFrame([json.loads(path.read_bytes()) for path in paths]))


def read_runs(paths: list[Path]) -> pd.DataFrame:
    """Join one table of each run."""
    return _with_repeats(read_tables(paths))


def read_decisions(
    paths: list[Path], summaries: list[Path], columns: Sequence[Mapping[str, object]] = ()
) -> pd.DataFrame:
    """Join the runs' predictions, with any `columns` of each, and mark which are `correct`.

    A run whose summary says whether it `converged` has that too.
    """
    tables = []
    for path, summary, added in zip(paths, summaries, columns or [{}] * len(paths), strict=True):
        table = read_table(path).assign(**added)
        if "converged" in (fields := json.loads(summary.read_bytes())):
            table["converged"] = fields["converged"]
        tables.append(table)
    predictions = _with_repeats(pd.concat(tables, ignore_index=True))
    return predictions.assign(correct=predictions["label"] == predictions["predicted"])


def _with_repeats(table: pd.DataFrame) -> pd.DataFrame:
    """Give the first runs 0. They name no repeat, so as to outlast a change of `repeats`."""
    if "repeat" in table:
        table["repeat"] = table.pop("repeat").fillna(0).astype(int)
    return table
