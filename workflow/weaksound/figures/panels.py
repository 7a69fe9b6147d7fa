"""Panels that several figures share: confusion matrices and learned atoms."""

import math
import textwrap

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from weaksound.core.clips import Array

_MAX_NAMED_CLASSES = 30


def short(name: str) -> str:
    """Return a class name that fits beside an axis."""
    return name if len(name) <= 28 else f"{name[:27]}…"


def draw_confusions(figure: FigureBase, predictions: pd.DataFrame, columns: int) -> None:
    """Draw a matrix per model, each row as percentages of its true class."""
    classes = sorted({*predictions["label"], *predictions["predicted"]}, key=str.casefold)
    names = [short(name) for name in classes] if len(classes) <= _MAX_NAMED_CLASSES else False
    by_model = predictions.groupby("model", sort=False)
    panels = []
    for index, (model, of_model) in enumerate(by_model):
        matrix = pd.crosstab(of_model["label"], of_model["predicted"], normalize="index")
        axes = figure.add_subplot(math.ceil(len(by_model) / columns), columns, index + 1)
        sns.heatmap(
            100 * matrix.reindex(index=classes, columns=classes, fill_value=0),
            vmin=0,
            vmax=100,
            cmap="mako_r",
            cbar=False,
            xticklabels=names,
            yticklabels=False if index % columns else names,
            ax=axes,
        )
        axes.set(title=str(model), xlabel="Predicted", ylabel="" if index % columns else "True")
        axes.tick_params(labelsize=6, pad=0)
        panels.append(axes)
    figure.colorbar(axes.collections[0], ax=panels, shrink=0.5, label="% of the true class")


def draw_dictionary(axes: Axes, dictionary: Array, title: str) -> None:
    """Draw (bins, atoms) or (bins, atoms, slices), with the atoms ordered by centroid."""
    atoms = dictionary.reshape(*dictionary.shape[:2], -1)
    spectra = atoms.sum(axis=2)
    order = np.argsort(np.arange(len(spectra)) @ spectra / spectra.sum(axis=0))
    picture = (atoms / atoms.max(axis=(0, 2), keepdims=True))[:, order].reshape(len(atoms), -1)
    extent = (0, len(order), 0, len(atoms))
    axes.imshow(picture, origin="lower", aspect="auto", cmap="magma", extent=extent)
    axes.set(title=title, xlabel="Atom, by centroid", ylabel="Row of the data matrix")
    axes.grid(visible=False)


def draw_atom(axes: Axes, atom: Array) -> None:
    """Draw (bands, frames) as a spectrogram, over 40 dB."""
    decibels = 20 * np.log10(atom / atom.max() + 1e-6)
    axes.imshow(decibels, origin="lower", aspect="auto", cmap="magma", vmin=-40, vmax=0)
    axes.set(xticks=[], yticks=[])


def draw_atoms(figure: FigureBase, atoms: Array, names: list[str], columns: int) -> None:
    """Draw (bands, atoms, frames) as a small spectrogram each."""
    for index, name in enumerate(names):
        axes = figure.add_subplot(math.ceil(len(names) / columns), columns, index + 1)
        draw_atom(axes, atoms[:, index])
        axes.set_title(textwrap.fill(short(name), 14))
    figure.supxlabel("Time (one atom's frames)", fontsize=9)
    figure.supylabel("Mel band", fontsize=9)
