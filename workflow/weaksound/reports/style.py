"""One look for every figure, and saving them."""

from pathlib import Path

import matplotlib
import seaborn as sns
from matplotlib.figure import Figure

from weaksound.core.storage import atomic

TEXT_WIDTH = 7.0
"""Inches: both columns of a conference paper."""
MARKERS = "osD^vP<>Xph"


def new_figure(width: float, height: float, title: str) -> Figure:
    """Return an empty figure. Dollar signs in names stay text, and PDF fonts stay embedded."""
    sns.set_theme("paper", "whitegrid", "colorblind")
    matplotlib.rcParams.update({"text.parse_math": False, "pdf.fonttype": 42, "grid.color": "0.9"})
    figure = Figure((width, height), layout="constrained")
    figure.suptitle(title, fontsize=10, wrap=True)
    return figure


def save(figure: Figure, *paths: str | Path) -> None:
    """Write the figure to each path, in the format of its suffix."""
    for path in paths:
        with atomic(Path(path)) as partial:
            figure.savefig(partial, dpi=200)
