"""The figure of a tagged corpus."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from weaksound.figures.panels import short
from weaksound.figures.style import MARKERS, TEXT_WIDTH, new_figure

_PANELS = {
    "average_precision": "Average precision",
    "precision": "Precision",
    "recall": "Recall",
    "event_f1": "Event F1",
    "psds1": "PSDS1",
    "count_error": "Count error",
    "false_alarms_per_hour": "False alarms/h",
}
_ALL = "All classes"
_NOTE = (
    "Bars are 95% intervals. A missing tag counts as an error, and verdicts are not counted. "
    "Precision and recall are at the threshold: recordings with an event, against their tags. "
    "A hollow mark: the final model shows no skill in that class, and gives only its surest events."
)


def plot_tagging(precision: pd.DataFrame, summary: pd.DataFrame, *, corpus: str) -> Figure:
    """Plot each measure per class and model: all classes first, and then the best."""
    means = precision.groupby("class", sort=False)["average_precision"].mean()
    classes = list(means.sort_values(ascending=False, kind="stable").index)
    panels = [name for name in _PANELS if name in precision]
    height = min(2.2 + len(classes) * (0.1 + 0.06 * len(summary)), 150)
    title = f"{corpus}: recordings that were held out, all folds pooled"
    figure = new_figure(TEXT_WIDTH * (1.6 if len(panels) > 3 else 1), height, title)
    row = figure.subplots(
        1, len(panels), sharey=True, squeeze=False, width_ratios=[2] + [1] * (len(panels) - 1)
    )[0]
    for index, (_, overall) in enumerate(summary.iterrows()):
        first = (
            overall.rename({"clip_map": "average_precision"}).to_frame().T.assign(doubtful=False)
        )
        by_class = precision[precision["model"] == overall["model"]].set_index("class").loc[classes]
        table = pd.concat([first, by_class]).drop(columns="model").astype(float)
        places = np.arange(len(table)) + 0.7 * ((index + 0.5) / len(summary) - 0.5)
        row[0].hlines(places, table["low"], table["high"], color=f"C{index}", linewidth=1)
        for axes, name in zip(row, panels, strict=True):
            _draw(axes, table, name, places, index)
        label = f"{overall['model']}: mAP {overall['clip_map']:.2f}, AUC {overall['auc']:.2f}"
        row[0].plot([], [], MARKERS[index % len(MARKERS)], color=f"C{index}", label=label)
    row[0].plot([], [], "|", color="0.3", label=f"Chance: mAP {summary['chance'].iloc[0]:.2f}")
    for axes, name in zip(row, panels, strict=True):
        axes.axhline(0.5, color="0.5", linewidth=0.8)
        axes.set_title(_PANELS[name])
        axes.set_xlim((0, None) if name in ("count_error", "false_alarms_per_hour") else (0, 1.02))
        axes.tick_params(labeltop=len(classes) > 30)
    counts = precision.groupby("class")["tagged"].first()
    row[0].set_yticks(
        range(len(classes) + 1), [_ALL, *(f"{short(c)} ({counts[c]})" for c in classes)]
    )
    row[0].set_ylim(len(classes) + 0.5, -0.5)
    note = textwrap.fill(f"In brackets: tagged recordings. {_NOTE}", 120)
    figure.legend(
        loc="outside lower center", ncols=3, frameon=False, title=note, title_fontsize=7.5
    )
    return figure


def _draw(axes: Axes, table: pd.DataFrame, name: str, places: np.ndarray, index: int) -> None:
    colour = f"C{index}"
    faces = np.where(table["doubtful"] > 0, "white", colour).tolist()
    marker = MARKERS[index % len(MARKERS)]
    axes.scatter(
        table[name], places, 22, faces, marker=marker, edgecolors=colour, zorder=3, clip_on=False
    )
    if (chance := "chance" if name == "average_precision" else f"{name}_chance") in table:
        axes.plot(table[chance], places, "|", color="0.3")
