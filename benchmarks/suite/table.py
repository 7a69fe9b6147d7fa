"""The suite's one table."""

import pandas as pd


def summary(figures: pd.DataFrame, baseline: pd.DataFrame | None) -> str:
    """Return each figure over its seeds, given a row, figure, seed and value for each run.

    Beside a baseline, it has the mean change on the same seeds. Its noise is two standard errors.
    """
    keys = ["row", "figure"]
    spread = ["count", "mean", "median", "min", "max"]
    table = (
        figures.groupby(keys, sort=False)["value"].agg(spread).rename(columns={"count": "seeds"})
    )
    if baseline is not None:
        pairs = figures.merge(baseline, on=[*keys, "seed"], suffixes=("", "_before"))
        pairs["change"] = pairs["value"] - pairs["value_before"]
        by_figure = pairs.groupby(keys, sort=False)
        table["before"] = by_figure["value_before"].mean()
        table["change"] = by_figure["change"].mean()
        table["noise"] = 2 * by_figure["change"].sem()
    return str(table.round(3).to_string())
