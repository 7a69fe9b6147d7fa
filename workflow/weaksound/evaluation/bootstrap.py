"""95% percentile intervals for accuracies, and for paired differences between models.

The unit that is resampled is a test recording, or its group if it has one. Where runs are
repeated, each fold's repeats are resampled too, so the intervals also cover the randomness of
training. One set of resamples serves all models and cells, which is what pairs them.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from weaksound.core.clips import Array

RESAMPLES = 2000
AXES = ("n_tr", "n_lbl", "n_ovl")


def resample_cells(
    predictions: pd.DataFrame, rng: np.random.Generator, axes: Sequence[str] = AXES
) -> tuple[pd.DataFrame, Array]:
    """Return the cells, and their percentages: row 0 as observed, then one row per resample.

    `predictions` has the columns model, group, correct, any of `axes`, and perhaps fold, repeat
    and converged. Folds are pooled. A cell has converged if all of its runs have.
    """
    keys = ["model", *(axis for axis in axes if axis in predictions)]
    cells = predictions[keys].drop_duplicates(ignore_index=True)
    cell = predictions.groupby(keys, sort=False).ngroup()
    unit, units = pd.factorize(predictions["group"])
    (repeat, repeats), (fold, folds) = (
        pd.factorize(predictions.get(name, 0 * cell)) for name in ("repeat", "fold")
    )
    correct, counts = np.zeros((2, len(units), len(repeats), len(cells)))
    np.add.at(correct, (unit, repeat, cell), predictions["correct"].to_numpy(float))
    np.add.at(counts, (unit, repeat, cell), 1)
    fold_of = np.zeros(len(units), int)
    fold_of[unit] = fold

    rows = [correct.sum(axis=(0, 1)) / counts.sum(axis=(0, 1))]
    for _ in range(RESAMPLES):
        drawn = rng.integers(len(units), size=len(units))
        weights = np.bincount(drawn, minlength=len(units))[:, None]
        if (count := len(repeats)) > 1:
            # One fewer than there are, or the variance of so few would be understated.
            chosen = rng.multinomial(count - 1, np.full(count, 1 / count), size=len(folds))
            weights = weights * chosen[fold_of]
        rows.append(np.tensordot(weights, correct) / np.tensordot(weights, counts))
    cells["recordings"] = counts[:, 0].sum(axis=0).astype(int)
    if "converged" in predictions:
        flags = predictions["converged"].astype("boolean")  # empty for a model that has no cap
        cells["converged"] = flags.groupby(cell).min().array
    return cells, 100 * np.stack(rows)


def bootstrap(
    predictions: pd.DataFrame, *, paired_on: list[str], rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return intervals per cell, and differences between models that agree in `paired_on`."""
    cells, samples = resample_cells(predictions, rng)
    differences = paired_differences(cells, samples, ["model"], paired_on)
    differences = differences.rename(columns={"baseline_model": "baseline"})
    return cell_intervals(cells, samples), differences.astype(dict.fromkeys(paired_on, "Int64"))


def cell_intervals(cells: pd.DataFrame, samples: Array) -> pd.DataFrame:
    """Return the cells of `resample_cells` with their accuracies."""
    summaries = pd.DataFrame([interval("accuracy", column) for column in samples.T])
    last = cells.filter(["recordings", "converged"])
    return cells.drop(columns=last.columns).join([summaries, last])


def paired_differences(
    cells: pd.DataFrame, samples: Array, varied: list[str], paired_on: list[str]
) -> pd.DataFrame:
    """Return the differences between cells that differ in `varied`, and agree in `paired_on`.

    Where a pair of values meets in several of a model's cells, a last row with those columns
    empty gives the mean.
    """
    column_of: dict[tuple[Any, ...], dict[tuple[Any, ...], int]] = {}
    for column, cell in enumerate(cells.to_dict("records")):
        values, place = (tuple(cell[name] for name in names) for names in (varied, paired_on))
        column_of.setdefault(values, {})[place] = column
    names = [*varied, *(f"baseline_{name}" for name in varied)]

    def mean_difference(pairs: list[tuple[int, int]]) -> dict[str, Any]:
        gaps = [samples[:, column] - samples[:, baseline] for column, baseline in pairs]
        flags = cells.get("converged", pd.Series(index=cells.index)).iloc[np.ravel(pairs)].dropna()
        converged = flags.all() if len(flags) else None
        return interval("difference", np.mean(gaps, axis=0)) | {"converged": converged}

    rows = []
    for baseline, values in combinations(column_of, 2):
        contrast = dict(zip(names, (*values, *baseline), strict=True))
        of_model: dict[str, list[tuple[int, int]]] = {}
        for place, column in column_of[values].items():
            if place in column_of[baseline]:
                pair = column, column_of[baseline][place]
                of_model.setdefault(cells["model"][column], []).append(pair)
                where = dict(zip(paired_on, place, strict=True))
                rows.append(contrast | where | mean_difference([pair]))
        for model, pairs in of_model.items():
            if len(pairs) > 1:
                rows.append(contrast | {"model": model} | mean_difference(pairs))
    columns = [*names, *paired_on, "difference", "low", "high", *cells.filter(["converged"])]
    return pd.DataFrame(rows, columns=columns)


def interval(name: str, samples: Array) -> dict[str, float]:
    """Return the observed value under `name`, with `low` and `high`."""
    low, high = np.percentile(samples[1:], (2.5, 97.5))
    return {name: round(samples[0], 2), "low": round(low, 2), "high": round(high, 2)}
