"""Testing the paper's findings on a study's runs."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from weaksound.evaluation.bootstrap import interval, resample_cells
from weaksound.evaluation.findings import CLAIMS, Cell
from weaksound.evaluation.published import published

BARELY = 10
"""Points. The paper calls a drop of 8.2 minor, and one of 10 to 20 substantial."""
NOT_TESTED = "not tested by this grid"


def verdict(low: float, high: float, *, barely: bool) -> str:
    """Judge a claim by the whole interval of its difference."""
    if barely:
        holds, fails = low > -BARELY and high < BARELY, low >= BARELY or high <= -BARELY
    else:
        holds, fails = low > 0, high <= 0
    return "holds" if holds else "does not hold" if fails else "unresolved"


def claims_table(predictions: pd.DataFrame | None, rng: np.random.Generator) -> pd.DataFrame:
    """Return a row per claim: the cell less its baseline, in the paper and in `predictions`."""
    paper = _by_cell(table := pd.concat([published(1), published(2)]), table["accuracy"])
    ours = {}
    if predictions is not None:
        cells, samples = resample_cells(predictions, rng)
        ours = _by_cell(cells, samples.T)
    rows = []
    for text, cell, baseline, barely in CLAIMS:
        stated = round(paper.get(cell, np.nan) - paper.get(baseline, np.nan), 1)
        found: dict[str, float] = dict.fromkeys(["difference", "low", "high"], np.nan)
        outcome = NOT_TESTED
        if cell in ours and baseline in ours:
            found = interval("difference", ours[cell] - ours[baseline])
            outcome = verdict(found["low"], found["high"], barely=barely)
        other = {f"baseline_{key}": value for key, value in baseline._asdict().items()}
        rows.append(
            {"claim": text, "published": stated, **found, "verdict": outcome}
            | cell._asdict()
            | other
        )
    return pd.DataFrame(rows)


def _by_cell(table: pd.DataFrame, values: Iterable[Any]) -> dict[Cell, Any]:
    cells = (Cell(*row) for row in table[list(Cell._fields)].itertuples(index=False))
    return dict(zip(cells, values, strict=True))
