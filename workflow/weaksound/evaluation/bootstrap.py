"""95% percentile intervals for accuracies, and for paired differences between models.

The unit that is resampled is a test recording, or its group if it has one. Where runs are
repeated, each fold's repeats are resampled too, so the intervals also cover the randomness of
training. One set of resamples serves all models and cells, which is what pairs them.
"""

from itertools import combinations

import numpy as np
import pandas as pd

from weaksound.core.clips import Array

RESAMPLES = 2000
AXES = ("n_tr", "n_lbl", "n_ovl")


def resample_cells(
    predictions: pd.DataFrame, rng: np.random.Generator
) -> tuple[pd.DataFrame, Array]:
    """Return the cells, and their percentages: row 0 as observed, then one row per resample.

    `predictions` has the columns model, group, correct, any of `AXES`, and perhaps fold and
    repeat. Folds are pooled.
    """
    keys = ["model", *(axis for axis in AXES if axis in predictions)]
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
    return cells, 100 * np.stack(rows)


def bootstrap(
    predictions: pd.DataFrame, *, paired_on: list[str], rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return intervals per cell, and differences between models that agree in `paired_on`.

    Where there are several cells, a last row per pair, with empty axes, gives their mean.
    """
    cells, samples = resample_cells(predictions, rng)
    summaries = pd.DataFrame([interval("accuracy", column) for column in samples.T])
    intervals = cells.drop(columns="recordings").join([summaries, cells["recordings"]])

    column_of: dict[str, dict[tuple[int, ...], int]] = {}
    for column, cell in enumerate(cells.to_dict("records")):
        column_of.setdefault(cell["model"], {})[tuple(cell[axis] for axis in paired_on)] = column
    rows = []
    for baseline, model in combinations(column_of, 2):
        pair = {"model": model, "baseline": baseline}
        gaps = {
            place: samples[:, column] - samples[:, column_of[baseline][place]]
            for place, column in column_of[model].items()
            if place in column_of[baseline]
        }
        for place, gap in gaps.items():
            rows.append(
                pair | dict(zip(paired_on, place, strict=True)) | interval("difference", gap)
            )
        if len(gaps) > 1:
            rows.append(pair | interval("difference", np.mean(list(gaps.values()), axis=0)))
    columns = ["model", "baseline", *paired_on, "difference", "low", "high"]
    return intervals, pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(paired_on, "Int64"))


def interval(name: str, samples: Array) -> dict[str, float]:
    """Return the observed value under `name`, with `low` and `high`."""
    low, high = np.percentile(samples[1:], (2.5, 97.5))
    return {name: round(samples[0], 2), "low": round(low, 2), "high": round(high, 2)}
