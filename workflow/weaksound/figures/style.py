"""One look for every figure, and saving them."""

import io
from collections.abc import Iterable
from pathlib import Path

import matplotlib
import seaborn as sns
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextToPath

from weaksound.core.storage import atomic

TEXT_WIDTH = 7.0
"""Inches: both columns of a conference paper."""
MARKERS = "osD^vP<>Xph"
_TITLE_POINTS, _POINTS_PER_INCH = 10, 72
_TITLE_SHARE = 0.97
"""Of the width: a PNG file's letters are a little wider than they are measured."""


def new_figure(width: float, height: float, title: str) -> Figure:
    """Return an empty figure. Dollar signs in names stay text, and PDF fonts stay embedded."""
    sns.set_theme("paper", "whitegrid", "colorblind")
    matplotlib.rcParams.update({"text.parse_math": False, "pdf.fonttype": 42, "grid.color": "0.9"})
    figure = Figure((width, height), layout="constrained")
    figure.suptitle(_wrapped(title, width), fontsize=_TITLE_POINTS)
    return figure


def _wrapped(title: str, inches: float) -> str:
    """Break a title into lines. Matplotlib's own wrapping always takes ``$…$`` for a formula."""
    font, ruler = FontProperties(size=_TITLE_POINTS), TextToPath()
    first, *words = title.split(" ")
    lines = [first]
    for word in words:
        longer = f"{lines[-1]} {word}"
        last_line = longer.rpartition("\n")[2]
        points, _, _ = ruler.get_text_width_height_descent(last_line, font, ismath=False)
        if points <= _TITLE_SHARE * inches * _POINTS_PER_INCH:
            lines[-1] = longer
        else:
            lines.append(word)
    return "\n".join(lines)


def save(figure: Figure, *paths: str | Path) -> None:
    """Write the figure to each path, in the format of its suffix."""
    for path in map(Path, paths):
        figure.savefig(content := io.BytesIO(), format=path.suffix[1:], dpi=200)
        _write(path, content)


def save_pages(figures: Iterable[Figure], path: Path) -> None:
    """Write the figures as the pages of one PDF file."""
    content = io.BytesIO()
    with PdfPages(content) as pages:
        for figure in figures:
            pages.savefig(figure, dpi=200)
    _write(path, content)


def _write(path: Path, content: io.BytesIO) -> None:
    """Write from memory: the PDF writer would hide a full disk behind an error of its own."""
    with atomic(path) as partial:
        partial.write_bytes(content.getvalue())
