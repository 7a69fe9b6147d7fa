"""LRM-NMD's activations in one recording, each beside its atom."""

import numpy as np
from matplotlib.figure import Figure

from weaksound.core.clips import Array
from weaksound.figures.panels import draw_atom, short
from weaksound.figures.style import TEXT_WIDTH, new_figure

_MOST_CLASSES = 30


def plot_activations(
    atoms: Array, seconds: Array, activations: Array, classes: list[str], title: str
) -> Figure:
    """Plot (bands, atoms, frames) and (time, classes), on one scale. Of many, the most active."""
    shown = np.sort(np.argsort(-activations.sum(axis=0))[:_MOST_CLASSES])
    if len(shown) < len(classes):
        title += f", the {len(shown)} most active of {len(classes)} classes"
    figure = new_figure(TEXT_WIDTH, 1.1 + 0.4 * len(shown), title)
    rows = figure.subplots(len(shown), 2, squeeze=False, sharex="col", width_ratios=[1, 9])
    for column, (left, right) in zip(shown, rows, strict=True):
        draw_atom(left, atoms[:, column])
        left.set_ylabel(short(classes[column]), rotation=0, ha="right", va="center")
        right.plot(seconds, activations[:, column], linewidth=1)
        right.set(ylim=(0, 1.05 * activations.max() or 1), yticks=[], xmargin=0.01)
    rows[0, 0].set_title("Atom")
    rows[0, 1].set_title(f"Activation, from 0 to {activations.max():.2g}")
    rows[-1, 1].set_xlabel("Time at which the atom starts (s)")
    return figure
