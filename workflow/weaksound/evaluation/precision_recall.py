"""Precision against recall, on whole recordings."""

import numpy as np
from matplotlib.figure import Figure

from weaksound.core.clips import Array
from weaksound.figures.panels import short
from weaksound.figures.style import TEXT_WIDTH, new_figure
from weaksound.models.shared.ranking import average_precisions, precision_recall

_NAMED_CLASSES = 10


def plot_precision_recall(truth: Array, scores: Array, classes: list[str], title: str) -> Figure:
    """Draw a curve for each class that occurs, and one for all their scores together."""
    figure = new_figure(TEXT_WIDTH, 4.2, title)
    axes, areas = figure.add_subplot(), average_precisions(truth, scores)
    occurring = np.flatnonzero(truth.any(axis=0))
    is_named = len(occurring) <= _NAMED_CLASSES
    lines, labels = [], []

    def draw(is_present: Array, values: Array, label: str | None, **style: object) -> None:
        precision, recall = precision_recall(is_present, values)
        (line,) = axes.step([0, *recall], [precision[0], *precision], where="pre", **style)  # type: ignore[arg-type]
        if label:
            lines.append(line)
            labels.append(label)
            axes.axhline(is_present.mean(), color=line.get_color(), linestyle=":", linewidth=1)

    for column in sorted(occurring, key=lambda column: -areas[column]):
        label = f"{short(classes[column])} ({areas[column]:.2f})" if is_named else None
        draw(truth[:, column], scores[:, column], label, **({} if is_named else {"color": "0.85"}))
    draw(
        truth[:, occurring].ravel(),
        scores[:, occurring].ravel(),
        "All together",
        color="black",
        linewidth=2,
    )
    axes.set(xlim=(0, 1.01), ylim=(0, 1.02), xlabel="Recall", ylabel="Precision (dotted: chance)")
    figure.legend(lines, labels, loc="outside right center", frameon=False)
    return figure
