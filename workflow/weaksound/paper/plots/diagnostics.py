"""Figures that show how the runs behind Figure 2 went."""

import math

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from weaksound.core.clips import Array
from weaksound.figures.panels import draw_atoms, draw_confusions
from weaksound.figures.style import TEXT_WIDTH, new_figure

_MEASURES = {
    "train_loss": "Training loss",
    "validation_loss": "Validation loss",
    "validation_auc": "Validation AUC",
}


def plot_confusions(predictions: pd.DataFrame, title: str) -> Figure:
    """Plot a confusion matrix per model."""
    models = predictions["model"].nunique()
    figure = new_figure(TEXT_WIDTH, 0.4 + 3.2 * math.ceil(models / 2), title)
    draw_confusions(figure, predictions, min(2, models))
    return figure


def plot_curves(curves: pd.DataFrame, title: str) -> Figure:
    """Plot every run, which `curve` names: a panel for each model and each measure that it has."""
    measures = [name for name in _MEASURES if name in curves]
    points = curves.melt(["model", "n_lbl", "curve", "step"], measures, "measure").dropna()
    points["labels"] = points["n_lbl"].astype(str)
    points["run"] = points.groupby("curve").ngroup()
    panels = [
        (model, measure, of_panel)
        for model, of_model in points.groupby("model", sort=False)
        for measure, of_panel in of_model.groupby("measure", sort=False)
    ]
    rows = max(1, math.ceil(len(panels) / 2))
    figure = new_figure(TEXT_WIDTH, 0.4 + 2.6 * rows, title)
    for index, (model, measure, of_panel) in enumerate(panels, 1):
        axes = figure.add_subplot(rows, min(2, len(panels)), index)
        sns.lineplot(
            of_panel, x="step", y="value", hue="labels", units="run", estimator=None, ax=axes
        )
        axes.set(title=str(model), xlabel="Step", ylabel=_MEASURES[measure])
        sns.move_legend(axes, "upper left", bbox_to_anchor=(1, 1), frameon=False)
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    return figure


def plot_atoms(atoms: Array, classes: list[str], title: str) -> Figure:
    """Plot LRM-NMD's dictionary."""
    names, columns = [*classes, "(background)"], 6
    figure = new_figure(TEXT_WIDTH, 0.6 + 1.3 * math.ceil(len(names) / columns), title)
    draw_atoms(figure, atoms, names, columns)
    return figure
