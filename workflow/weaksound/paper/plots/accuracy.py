"""The paper's Figures 1 and 2: a panel per model, and a line per label count."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from weaksound.paper.plots import lines

_AXIS_LABELS = {"n_tr": "Training segments", "n_ovl": "Overlap (%)"}
_PAPER_MARKER: dict[str, Any] = {"marker": "*", "markersize": 11, "mec": "black", "linestyle": ""}
_REFERENCE_LINE: dict[str, Any] = {"color": "0.25", "linestyle": "--", "linewidth": 1}


def plot_accuracy(
    scores: pd.DataFrame,
    intervals: pd.DataFrame,
    axis: str,
    *,
    corpus: str,
    measure: str = "accuracy",
    reference: pd.DataFrame | None = None,
    paper: pd.DataFrame | None = None,
) -> Figure:
    """Plot accuracy, or another `measure`, against `axis`: the mean over folds, in a band."""
    if measure != "accuracy":
        reference = paper = None  # they have no other
    scores, note = lines.measured(scores, measure)
    models = list(scores["model"].unique())
    shown = scores if paper is None else pd.concat([scores, paper[paper["model"].isin(models)]])
    cells, bands = lines.with_bands(scores, intervals, ["model", "n_lbl", axis], measure)
    figure = lines.new_panels(len(models), f"{corpus}: {bands}{note}", measure)
    looks = lines.looks_of(sorted(set(shown["n_lbl"])))

    for axes, model in zip(figure.axes, models, strict=True):
        lines.draw_lines(axes, cells[cells["model"] == model], axis, "n_lbl", looks)
        first = scores[scores["model"] == model].iloc[0]
        fixed = f"{first['n_tr']:,} segments" if axis == "n_ovl" else f"{first['n_ovl']}% overlap"
        axes.set(title=f"{model}, {fixed}", xlabel=_AXIS_LABELS[axis])
        _scale_axis(axes, axis, sorted(set(shown[axis])))
        if axis == "n_tr" and len(models) not in (1, 2, 4):  # three to a row: labels would touch
            axes.tick_params(axis="x", labelrotation=90)
        if reference is not None:
            axes.axhline(reference["accuracy"].mean(), **_REFERENCE_LINE)
        if paper is not None:
            for row in paper[paper["model"] == model].to_dict("records"):
                color = looks[row["n_lbl"]]["color"]
                axes.plot(row[axis], row["accuracy"], color=color, zorder=3, **_PAPER_MARKER)

    legend = [Line2D([], [], label=lines.labels_text(n), **look) for n, look in looks.items()]
    legend += lines.capped_legend(cells)
    if reference is not None:
        label = f"Fully supervised {reference['model'].iloc[0]}"
        legend.append(Line2D([], [], label=label, **_REFERENCE_LINE))
    if paper is not None:
        legend.append(Line2D([], [], label="Meire et al. (2019)", color="white", **_PAPER_MARKER))
    figure.legend(
        handles=legend, loc="outside lower center", ncols=min(len(legend), 4), frameon=False
    )
    return figure


def _scale_axis(axes: Axes, axis: str, values: list[int]) -> None:
    if axis == "n_tr":
        axes.set_xscale("log")
        axes.minorticks_off()
        # Invisible points give every panel the same range.
        axes.plot(values, [0] * len(values), linestyle="")
    axes.set_xticks(
        values, [f"{value / 1000:g}k" if value >= 1000 else str(value) for value in values]
    )
