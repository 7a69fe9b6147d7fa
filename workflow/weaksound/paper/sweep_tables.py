"""The tables of a sweep. They have a column for each swept setting, under its dotted name."""

from pathlib import Path

import pandas as pd

from weaksound.core.seeds import derive_rng
from weaksound.evaluation.bootstrap import AXES, cell_intervals, paired_differences, resample_cells
from weaksound.evaluation.results import read_decisions, read_summaries, write_results
from weaksound.paper.swept_run import SweptRun


def read_scores(runs: list[SweptRun]) -> pd.DataFrame:
    """Return a row per run."""
    values = pd.DataFrame([run.values for run in runs])
    return read_summaries([run.summary for run in runs]).join(values)


def varied_by(keys: list[str]) -> list[str]:
    """Return the columns that change with some settings: theirs, and any axis that they set."""
    return [*keys, *(axis for axis in AXES if f"comparison.{axis}" in keys)]


def aggregate(runs: list[SweptRun], *, table: list[Path]) -> None:
    """Write a row per run."""
    write_results(table, read_scores(runs), settings=list(runs[0].values))


def intervals(
    runs: list[SweptRun],
    dimensions: list[list[str]],
    seed: int,
    *,
    cells: list[Path],
    differences: list[Path],
) -> None:
    """Put intervals on accuracies, and on the differences between models and between values."""
    keys = list(runs[0].values)
    decisions = read_decisions(
        [run.predictions for run in runs],
        [run.summary for run in runs],
        [run.values for run in runs],
    )
    axes = [*AXES, *keys]
    found, samples = resample_cells(decisions, derive_rng(seed, "bootstrap"), axes)
    write_results(cells, cell_intervals(found, samples), settings=keys)

    baselines = {key: f"baseline_{key}" for key in varied_by(keys)}
    tables = []
    for varied in [["model"], *map(varied_by, dimensions)]:
        fixed = [column for column in ("model", *axes) if column not in varied]
        pairs = paired_differences(found, samples, varied, fixed)
        # The baseline differs in nothing else.
        same = {f"baseline_{column}": pairs[column] for column in fixed}
        tables.append(pairs.assign(**same))
    columns = ["model", "baseline_model", *axes, *baselines.values(), "difference", "low", "high"]
    columns += ["converged"] if "converged" in found else []
    table = pd.concat(tables, ignore_index=True)[columns]
    write_results(
        differences,
        table.rename(columns={"baseline_model": "baseline"}),
        settings=[*axes, *baselines.values()],
    )
