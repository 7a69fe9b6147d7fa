"""The figure of the single-label study."""

import math

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from weaksound.core.clips import Array
from weaksound.figures.panels import draw_confusions, draw_dictionary
from weaksound.figures.style import TEXT_WIDTH, new_figure

_COLUMNS = 3


def plot_scenes(
    scores: pd.DataFrame,
    intervals: pd.DataFrame,
    predictions: pd.DataFrame,
    dictionaries: dict[str, Array],
    *,
    corpus: str,
) -> Figure:
    """Plot accuracies, a confusion matrix per model, and the dictionaries of the first fold."""
    models = list(intervals["model"])
    heights = [0.9 + 0.22 * len(models), 0.2 + 2.2 * math.ceil(len(models) / _COLUMNS)]
    heights += [1.9] * bool(dictionaries)
    figure = new_figure(TEXT_WIDTH, sum(heights) + 0.3, f"{corpus}: one class per recording")
    panels = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]

    axes = panels[0].add_subplot()
    sns.stripplot(
        scores, x="accuracy", y="model", order=models, color="0.65", jitter=False, ax=axes
    )
    accuracy = intervals["accuracy"]
    errors = (
        (accuracy - intervals["low"]).clip(lower=0),
        (intervals["high"] - accuracy).clip(lower=0),
    )
    axes.errorbar(accuracy, range(len(models)), xerr=errors, fmt="D", capsize=3, zorder=4)
    labels = [f"{m}  {value:.1f}" for m, value in zip(models, accuracy, strict=True)]
    axes.set_yticks(range(len(models)), labels)
    axes.set(xlabel="Accuracy (%), with its 95% interval; grey: single folds", ylabel="")

    draw_confusions(panels[1], predictions, min(_COLUMNS, len(models)))
    for index, (model, dictionary) in enumerate(dictionaries.items(), 1):
        axes = panels[2].add_subplot(1, len(dictionaries), index)
        draw_dictionary(axes, dictionary, f"{model}, fold 0")
    return figure
