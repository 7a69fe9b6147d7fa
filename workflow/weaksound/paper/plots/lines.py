"""What the figures of a measure share: a panel per model, and lines in bands."""

import math
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from weaksound.core.errors import InputError
from weaksound.figures.style import MARKERS, TEXT_WIDTH, new_figure

_FOLDS_FOR_A_DEVIATION = 4
_MEASURES = {
    "accuracy": "Accuracy (%)",
    "mixture_map": "Mean average precision",
    "event_f1": "Event F1",
    "psds1": "PSDS1",
    "psds2": "PSDS2",
}
_CAPPED_MARKER: dict[str, Any] = {
    "marker": "o",
    "ms": 11,
    "mec": "0.1",
    "mfc": "none",
    "mew": 1,
    "ls": "",
}


def measured(scores: pd.DataFrame, measure: str) -> tuple[pd.DataFrame, str]:
    """Return the runs that have a measure, and a note on the models that lack it."""
    has_it = scores.reindex(columns=[measure])[measure].notna()
    if not has_it.any():
        raise InputError(f"measure: none of the models gives times, so none has {measure}")
    lacking = ", ".join(scores["model"][~has_it].unique())
    return scores[has_it], f". No times from {lacking}" if lacking else ""


def with_bands(
    scores: pd.DataFrame, intervals: pd.DataFrame, keys: list[str], measure: str
) -> tuple[pd.DataFrame, str]:
    """Return each cell's `keys`, mean, low, high and whether a run was capped; and a caption.

    The band is one standard deviation, as in the paper. With too few folds it is the cell's
    interval; or the range of its runs, since only accuracy has `intervals`.
    """
    folds = scores["fold"].nunique()
    runs = f"{folds} folds" if folds > 1 else "one fold"
    if "repeat" in scores:
        runs = f"{scores['repeat'].nunique()} repeats of {runs}"
    is_capped = scores.reindex(columns=["converged"])["converged"].eq(False)
    by_cell = scores.assign(capped=is_capped).groupby(keys, sort=False)
    cells = by_cell.agg(mean=(measure, "mean"), capped=("capped", "any"))
    if folds >= _FOLDS_FOR_A_DEVIATION:
        deviation = by_cell[measure].std()
        cells = cells.assign(low=cells["mean"] - deviation, high=cells["mean"] + deviation)
        return cells.reset_index(), f"mean ± SD over {runs}"
    if measure != "accuracy":
        cells = cells.assign(low=by_cell[measure].min(), high=by_cell[measure].max())
        return cells.reset_index(), f"mean and range over {runs}"
    pooled = intervals[[*keys, "accuracy", "low", "high"]].rename(columns={"accuracy": "mean"})
    cells = cells.drop(columns="mean").reset_index().merge(pooled, on=keys)
    return cells, f"mean and 95% interval over {runs}"


def new_panels(count: int, title: str, measure: str, extra_height: float = 0) -> Figure:
    """Return a figure with `count` panels, each with the measure's scale."""
    columns = count if count <= 3 else 2 if count == 4 else 3
    rows = math.ceil(count / columns)
    figure = new_figure(TEXT_WIDTH, 1 + 2.4 * rows + extra_height, title)
    for index in range(count):
        axes = figure.add_subplot(rows, columns, index + 1)
        axes.set_ylabel("" if index % columns else _MEASURES[measure])
        axes.set_ylim(0, 104 if measure == "accuracy" else 1.04)
    return figure


def looks_of(lines: list[Any]) -> dict[Any, dict[str, Any]]:
    """Return a colour and a marker for each line."""
    palette = sns.color_palette("colorblind", len(lines))
    return {
        line: {"color": palette[index], "marker": MARKERS[index % len(MARKERS)]}
        for index, line in enumerate(lines)
    }


def draw_lines(
    axes: Axes, cells: pd.DataFrame, x: str, line: str, looks: dict[Any, dict[str, Any]]
) -> None:
    """Draw a line in its band for each value of the column `line`, and ring the capped cells."""
    for name, of_line in cells.sort_values(x).groupby(line):
        axes.plot(of_line[x], of_line["mean"], **looks[name])
        band, colour = (of_line[x], of_line["low"], of_line["high"]), looks[name]["color"]
        if len(of_line) > 1:
            axes.fill_between(*band, color=colour, alpha=0.15, linewidth=0)
        else:
            axes.vlines(*band, color=colour)
    if len(capped := cells[cells["capped"]]):
        axes.plot(capped[x], capped["mean"], **_CAPPED_MARKER)


def capped_legend(cells: pd.DataFrame) -> list[Line2D]:
    """Return the legend's entry for the rings, if there are any."""
    entry = Line2D([], [], label="Still improving at its cap", **_CAPPED_MARKER)
    return [entry] if cells["capped"].any() else []


def labels_text(count: int) -> str:
    """Return a label count in words."""
    return f"{count} label{'s' * (count != 1)}"
