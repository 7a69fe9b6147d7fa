"""The paper's Figures 1 and 2: a panel per model, and a line per label count."""

import math
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from weaksound.figures.style import MARKERS, TEXT_WIDTH, new_figure

_FOLDS_FOR_A_DEVIATION = 4
_AXIS_LABELS = {"n_tr": "Training segments", "n_ovl": "Overlap (%)"}
_PAPER_MARKER: dict[str, Any] = {"marker": "*", "markersize": 11, "mec": "black", "linestyle": ""}
_CAPPED_MARKER: dict[str, Any] = {
    "marker": "o",
    "ms": 11,
    "mec": "0.1",
    "mfc": "none",
    "mew": 1,
    "ls": "",
}
_REFERENCE_LINE: dict[str, Any] = {"color": "0.25", "linestyle": "--", "linewidth": 1}


def plot_accuracy(
    scores: pd.DataFrame,
    intervals: pd.DataFrame,
    axis: str,
    *,
    corpus: str,
    reference: pd.DataFrame | None = None,
    paper: pd.DataFrame | None = None,
) -> Figure:
    """Plot accuracy against `axis`: the mean over folds, in a band.

    The band is one standard deviation, as in the paper; with too few folds, the cells' `intervals`.
    """
    models = list(scores["model"].unique())
    shown = scores if paper is None else pd.concat([scores, paper[paper["model"].isin(models)]])
    counts = sorted(set(shown["n_lbl"]))
    columns = len(models) if len(models) <= 3 else 2 if len(models) == 4 else 3
    rows = math.ceil(len(models) / columns)
    cells, bands = _with_bands(scores, intervals, axis)
    figure = new_figure(TEXT_WIDTH, 1 + 2.4 * rows, f"{corpus}: {bands}")
    palette = sns.color_palette("colorblind", len(counts))
    looks = {
        count: {"color": palette[index], "marker": MARKERS[index % len(MARKERS)]}
        for index, count in enumerate(counts)
    }
    legend = [Line2D([], [], label=f"{n} label{'s' * (n != 1)}", **looks[n]) for n in counts]

    for index, model in enumerate(models):
        axes = figure.add_subplot(rows, columns, index + 1)
        model_scores = scores[scores["model"] == model]
        _plot_model(axes, model_scores, cells[cells["model"] == model], axis, looks)
        axes.set_ylabel("" if index % columns else "Accuracy (%)")
        _scale_axis(axes, axis, sorted(set(shown[axis])))
        if axis == "n_tr" and columns > 2:  # level, the labels of so narrow a panel would touch
            axes.tick_params(axis="x", labelrotation=90)
        if reference is not None:
            axes.axhline(reference["accuracy"].mean(), **_REFERENCE_LINE)
        if paper is not None:
            for row in paper[paper["model"] == model].to_dict("records"):
                color = looks[row["n_lbl"]]["color"]
                axes.plot(row[axis], row["accuracy"], color=color, zorder=3, **_PAPER_MARKER)

    if len(_capped(scores)):
        legend.append(Line2D([], [], label="Still improving at its cap", **_CAPPED_MARKER))
    if reference is not None:
        label = f"Fully supervised {reference['model'].iloc[0]}"
        legend.append(Line2D([], [], label=label, **_REFERENCE_LINE))
    if paper is not None:
        legend.append(Line2D([], [], label="Meire et al. (2019)", color="white", **_PAPER_MARKER))
    figure.legend(
        handles=legend, loc="outside lower center", ncols=min(len(legend), 4), frameon=False
    )
    return figure


def _capped(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the runs that were stopped before they converged."""
    return scores[scores.reindex(columns=["converged"])["converged"].eq(False)]


def _with_bands(
    scores: pd.DataFrame, intervals: pd.DataFrame, axis: str
) -> tuple[pd.DataFrame, str]:
    """Return each cell's accuracy, low and high; and what those are, in words."""
    folds = scores["fold"].nunique()
    runs = f"{folds} folds" if folds > 1 else "one fold"
    if "repeat" in scores:
        runs = f"{scores['repeat'].nunique()} repeats of {runs}"
    if folds < _FOLDS_FOR_A_DEVIATION:
        return intervals, f"mean and 95% interval over {runs}"
    by_cell = scores.groupby(["model", "n_lbl", axis])["accuracy"]
    mean, deviation = by_cell.mean(), by_cell.std()
    cells = pd.DataFrame({"accuracy": mean, "low": mean - deviation, "high": mean + deviation})
    return cells.reset_index(), f"mean ± SD over {runs}"


def _plot_model(
    axes: Axes,
    model_scores: pd.DataFrame,
    cells: pd.DataFrame,
    axis: str,
    looks: dict[int, dict[str, Any]],
) -> None:
    for count, line in cells.sort_values(axis).groupby("n_lbl"):
        axes.plot(line[axis], line["accuracy"], **looks[count])
        band, colour = (line[axis], line["low"], line["high"]), looks[count]["color"]
        if len(line) > 1:
            axes.fill_between(*band, color=colour, alpha=0.15, linewidth=0)
        else:
            axes.vlines(*band, color=colour)
    if len(capped := cells.merge(_capped(model_scores)[["n_lbl", axis]].drop_duplicates())):
        axes.plot(capped[axis], capped["accuracy"], **_CAPPED_MARKER)
    first = model_scores.iloc[0]
    fixed = f"{first['n_tr']:,} segments" if axis == "n_ovl" else f"{first['n_ovl']}% overlap"
    axes.set(title=f"{first['model']}, {fixed}", xlabel=_AXIS_LABELS[axis], ylim=(0, 104))


def _scale_axis(axes: Axes, axis: str, values: list[int]) -> None:
    if axis == "n_tr":
        axes.set_xscale("log")
        axes.minorticks_off()
        # Invisible points give every panel the same range.
        axes.plot(values, [0] * len(values), linestyle="")
    axes.set_xticks(
        values, [f"{value / 1000:g}k" if value >= 1000 else str(value) for value in values]
    )
