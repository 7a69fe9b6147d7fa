"""Figures that show how the runs behind Figure 2 went."""

import math

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from weaksound.clips import Array
from weaksound.reports.panels import draw_atoms, draw_confusions
from weaksound.reports.style import TEXT_WIDTH, new_figure


def plot_confusions(predictions: pd.DataFrame, title: str) -> Figure:
    """Plot a confusion matrix per model."""
    models = predictions["model"].nunique()
    figure = new_figure(TEXT_WIDTH, 0.4 + 3.2 * math.ceil(models / 2), title)
    draw_confusions(figure, predictions, min(2, models))
    return figure


def plot_curves(curves: pd.DataFrame, title: str) -> Figure:
    """Plot the losses of every run, which `curve` names, in a panel per model that has any."""
    losses = curves.melt(
        ["model", "n_lbl", "curve", "step"],
        ["train_loss", "validation_loss"],
        "set",
        "loss",
    ).dropna()
    losses["set"] = losses["set"].str.removesuffix("_loss")
    losses["labels"] = losses["n_lbl"].astype(str)
    losses["run"] = losses.groupby("curve").ngroup()
    by_model = losses.groupby("model", sort=False)
    rows = max(1, math.ceil(len(by_model) / 2))
    figure = new_figure(TEXT_WIDTH, 0.4 + 2.8 * rows, title)
    for index, (model, own) in enumerate(by_model, 1):
        axes = figure.add_subplot(rows, min(2, len(by_model)), index)
        sns.lineplot(
            own, x="step", y="loss", hue="labels", style="set", units="run", estimator=None, ax=axes
        )
        axes.set(title=str(model), xlabel="Step", ylabel="Loss")
        sns.move_legend(axes, "upper left", bbox_to_anchor=(1, 1), frameon=False)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure


def plot_atoms(atoms: Array, classes: list[str], title: str) -> Figure:
    """Plot LRM-NMD's dictionary."""
    names, columns = [*classes, "(background)"], 6
    figure = new_figure(TEXT_WIDTH, 0.6 + 1.3 * math.ceil(len(names) / columns), title)
    draw_atoms(figure, atoms, names, columns)
    return figure
