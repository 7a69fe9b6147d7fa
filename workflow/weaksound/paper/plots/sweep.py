"""A sweep: a panel per model, its first setting along the axis, and a line for all else."""

import textwrap
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from weaksound.evaluation.bootstrap import AXES
from weaksound.paper.plots import lines
from weaksound.paper.sweep_tables import varied_by

_SIZE, _UNLABELLED = "comparison.n_tr", "labels.unlabelled"
_LEAST_GAP = 0.08
"""Of the axis. The labels of values that lie closer would touch."""
_LEGEND_LETTERS, _TICK_LETTERS = 110, 24


def plot_sweep(
    scores: pd.DataFrame,
    intervals: pd.DataFrame,
    dimensions: list[list[str]],
    *,
    measure: str,
    corpus: str,
) -> Figure:
    """Plot `measure` against the first of the `dimensions`, which list the swept columns."""
    swept = [key for keys in dimensions for key in keys]
    scores, note = lines.measured(scores, measure)
    cells, bands = lines.with_bands(scores, intervals, ["model", *AXES, *swept], measure)

    along, axis_label = _along_axis(cells, dimensions[0])
    places = _places(list(dict.fromkeys(along)))
    others = [column for column in (*AXES, *swept) if column not in varied_by(dimensions[0])]
    varying = [column for column in others if cells[column].nunique() > 1]
    fixed = [column for column in others if column not in varying]
    rows = cells.to_dict("records")
    cells = cells.assign(
        x=[places[value] for value in along], line=[_described(row, varying) for row in rows]
    )

    looks = lines.looks_of(list(cells["line"].unique()))
    legend = [
        Line2D([], [], label=textwrap.fill(name, _LEGEND_LETTERS), **look)
        for name, look in looks.items()
        if name
    ]
    legend += lines.capped_legend(cells)
    longest = max((len(str(entry.get_label())) for entry in legend), default=0)
    columns = max(1, min(len(legend), _LEGEND_LETTERS // (longest + 8)))
    title = "; ".join(filter(None, [_described(rows[0], fixed), bands]))
    models = list(cells["model"].unique())
    figure = lines.new_panels(
        len(models), f"{corpus}: {title}{note}", measure, 0.2 * (len(legend) // columns)
    )
    for axes, model in zip(figure.axes, models, strict=True):
        lines.draw_lines(axes, cells[cells["model"] == model], "x", "line", looks)
        axes.set(title=model, xlabel=textwrap.fill(axis_label, 100 // min(len(models), 3)))
        _mark_values(axes, places)
    if legend:
        figure.legend(handles=legend, loc="outside lower center", ncols=columns, frameon=False)
    return figure


def _along_axis(cells: pd.DataFrame, keys: list[str]) -> tuple[list[Any], str]:
    """Return each cell's value along the axis, and what that is."""
    if set(keys) == {_SIZE, _UNLABELLED}:
        unlabelled = (cells["n_tr"] * cells[_UNLABELLED]).round().astype(int)
        if (labelled := cells["n_tr"] - unlabelled).nunique() == 1:
            return list(unlabelled), f"Unlabelled segments, beside {labelled.iloc[0]} labelled"
    if len(keys) == 1:
        return list(cells[keys[0]]), keys[0]
    rows = cells[keys].astype(object).itertuples(index=False)
    return [", ".join(map(_text, row)) for row in rows], ", ".join(keys)


def _places(values: list[Any]) -> dict[Any, float]:
    """Return where each value lies: to scale if there is room, and else evenly spaced."""
    if any(isinstance(value, str) for value in values):
        return {value: place for place, value in enumerate(values)}
    ordered = pd.Series(sorted(values))
    if ordered.diff().min() < _LEAST_GAP * (ordered.max() - ordered.min()):
        return {value: place for place, value in enumerate(ordered)}
    return {value: value for value in ordered}


def _mark_values(axes: Axes, places: dict[Any, float]) -> None:
    labels = [textwrap.fill(_text(value), _TICK_LETTERS) for value in places]
    axes.set_xticks(list(places.values()), labels)
    if sum(map(len, labels)) > _TICK_LETTERS:
        axes.tick_params(axis="x", labelrotation=90)


def _described(cell: dict[str, Any], columns: list[str]) -> str:
    words = {
        "n_tr": f"{cell['n_tr']:,} segments",
        "n_lbl": lines.labels_text(cell["n_lbl"]),
        "n_ovl": f"{cell['n_ovl']}% overlap",
    }
    shown = [column for column in columns if not column.startswith("comparison.")]
    return ", ".join(words.get(name) or f"{name} {_text(cell[name])}" for name in shown)


def _text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
