"""The figure of a tagged corpus."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from weaksound.reports.panels import short
from weaksound.reports.style import MARKERS, TEXT_WIDTH, new_figure


def plot_tagging(precision: pd.DataFrame, *, corpus: str) -> Figure:
    """Plot average precision per class and model."""
    classes, by_model = list(precision["class"].unique()), precision.groupby("model", sort=False)
    height = min(1.5 + len(classes) * (0.14 + 0.08 * len(by_model)), 150)
    figure = new_figure(TEXT_WIDTH, height, f"{corpus}: cross-validated, mean ± SD over folds")
    axes = figure.add_subplot()
    for index, (model, own) in enumerate(by_model):
        values = own.set_index("class").loc[classes]
        axes.errorbar(
            values["average_precision"],
            np.arange(len(classes)) + 0.7 * ((index + 0.5) / len(by_model) - 0.5),
            xerr=values["std"],
            fmt=MARKERS[index % len(MARKERS)],
            label=f"{model} (mean {values['average_precision'].mean():.2f})",
        )
    axes.set_yticks(range(len(classes)), [short(name) for name in classes])
    axes.set(xlim=(0, 1.02), ylim=(len(classes) - 0.5, -0.5))
    axes.set_xlabel("Average precision against the given tags (a missing tag counts as an error)")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure
