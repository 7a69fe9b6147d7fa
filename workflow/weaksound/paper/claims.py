"""Testing the paper's findings on a study's runs."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from weaksound.core.clips import Array
from weaksound.evaluation.bootstrap import interval, resample_cells
from weaksound.paper.findings import CLAIMS, Cell, Claim, testable
from weaksound.paper.published import published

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


def claims_table(
    predictions: pd.DataFrame | None,
    runs: pd.DataFrame | None,
    registered: dict[str, str],
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Return each claim's cell less its baseline, in the paper and in `predictions`.

    `runs` has a row per run, which may say that it has not `converged`. A claim has a row for each
    variant that can test it; `registered` gives the model behind each name.
    """
    paper = _by_cell(table := pd.concat([published(1), published(2)]), table["accuracy"])
    ours: dict[Cell, Array] = {}
    unconverged: dict[Cell, str] = {}
    if predictions is not None and runs is not None:
        cells, samples = resample_cells(predictions, rng)
        ours, unconverged = _by_cell(cells, samples.T), _unconverged(runs)
    rows = []
    for claim in CLAIMS:
        stated = round(paper.get(claim.cell, np.nan) - paper.get(claim.baseline, np.nan), 1)
        for variant in testable(claim, ours, registered) or [claim]:
            other = {f"baseline_{key}": value for key, value in variant.baseline._asdict().items()}
            judged = _judged(variant, ours, unconverged)
            about = {"claim": variant.text, "published": stated}
            rows.append(about | judged | variant.cell._asdict() | other)
    return pd.DataFrame(rows)


def _judged(claim: Claim, ours: dict[Cell, Array], unconverged: dict[Cell, str]) -> dict[str, Any]:
    if claim.cell not in ours or claim.baseline not in ours:
        unknown = dict.fromkeys(["difference", "low", "high"], np.nan)
        return unknown | {"verdict": NOT_TESTED, "note": ""}
    found = interval("difference", ours[claim.cell] - ours[claim.baseline])
    # The accuracy of a run that was cut short says nothing about the method.
    if causes := [unconverged[c] for c in (claim.cell, claim.baseline) if c in unconverged]:
        return found | {"verdict": "unresolved", "note": "; ".join(causes)}
    outcome = verdict(found["low"], found["high"], barely=claim.barely)
    note = "the interval allows either answer" if outcome == "unresolved" else ""
    return found | {"verdict": outcome, "note": note}


def _unconverged(runs: pd.DataFrame) -> dict[Cell, str]:
    """Describe each cell in which some run ended at its cap."""
    causes = {}
    for place, runs_of_cell in runs.groupby(list(Cell._fields)):
        cell = Cell(*place)
        if capped := runs_of_cell.reindex(columns=["converged"])["converged"].eq(False).sum():
            causes[cell] = (
                f"{cell.model} had not converged in {capped} of {len(runs_of_cell)} runs "
                f"(n_tr {cell.n_tr}, n_lbl {cell.n_lbl}, n_ovl {cell.n_ovl})"
            )
    return causes


def _by_cell(table: pd.DataFrame, values: Iterable[Any]) -> dict[Cell, Any]:
    cells = (Cell(*row) for row in table[list(Cell._fields)].itertuples(index=False))
    return dict(zip(cells, values, strict=True))
