"""95% percentile intervals for accuracies, and for paired differences between models.

The unit that is resampled is a test recording, or its group if it has one. One set of resamples
serves all models and cells, which is what pairs them. The intervals therefore cover the choice of
test recordings, not the randomness of training.
"""

from itertools import combinations

import numpy as np
import pandas as pd

from weaksound.clips import Array

RESAMPLES = 2000
AXES = ("n_tr", "n_lbl", "n_ovl")


def bootstrap(
    predictions: pd.DataFrame, *, paired_on: list[str], rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return intervals per cell, and differences between models that agree in `paired_on`.

    `predictions` has the columns model, group, correct, and any of `AXES`. Folds are pooled.
    Where there are several cells, a last row per pair, with empty axes, gives their mean.
    """
    keys = ["model", *(axis for axis in AXES if axis in predictions)]
    tally = predictions.pivot_table(
        "correct", "group", keys, aggfunc=["sum", "count"], fill_value=0, sort=False
    )
    cells = tally["sum"].columns.to_frame(index=False)
    samples = _resample(tally["sum"].to_numpy(float), tally["count"].to_numpy(float), rng)
    intervals = cells.join(pd.DataFrame([_summary("accuracy", column) for column in samples.T]))
    intervals["recordings"] = tally["count"].sum().to_numpy()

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
                pair | dict(zip(paired_on, place, strict=True)) | _summary("difference", gap)
            )
        if len(gaps) > 1:
            rows.append(pair | _summary("difference", np.mean(list(gaps.values()), axis=0)))
    columns = ["model", "baseline", *paired_on, "difference", "low", "high"]
    return intervals, pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(paired_on, "Int64"))


def _resample(correct: Array, counts: Array, rng: np.random.Generator) -> Array:
    """Return percentages per cell: row 0 as observed, and then one row per resample."""
    units = len(correct)
    rows = [correct.sum(axis=0) / counts.sum(axis=0)]
    for _ in range(RESAMPLES):
        weights = np.bincount(rng.integers(units, size=units), minlength=units)
        rows.append(weights @ correct / (weights @ counts))
    return np.asarray(100 * np.stack(rows))


def _summary(name: str, samples: Array) -> dict[str, float]:
    low, high = np.percentile(samples[1:], (2.5, 97.5))
    return {name: round(samples[0], 2), "low": round(low, 2), "high": round(high, 2)}
