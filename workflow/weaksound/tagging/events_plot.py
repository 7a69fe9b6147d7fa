"""Stretches of audio as spectrograms, over their true events and those that were found."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from weaksound.core.candidates import Candidates
from weaksound.core.clips import Array
from weaksound.figures.panels import short
from weaksound.figures.style import TEXT_WIDTH, new_figure

_MOST_CLASSES = 10
_TRUE, _FOUND = "0.55", "C0"


class Shown(NamedTuple):
    """One stretch. Its events' times are those of its recording."""

    title: str
    levels: Array
    """(frames, bands), from `start` to `end`."""
    start: float
    end: float
    truth: Candidates | None
    found: Candidates


def plot_found_events(stretches: list[Shown], classes: list[str], title: str) -> Figure:
    """Plot each stretch, with a row for each of its commonest classes."""
    columns = [_commonest(stretch) for stretch in stretches]
    heights = [height for commonest in columns for height in (0.9, 0.17 * max(len(commonest), 1))]
    figure = new_figure(TEXT_WIDTH, 0.8 + sum(heights) + 0.55 * len(stretches), title)
    panels = figure.subplots(len(heights), height_ratios=heights).reshape(-1, 2)
    for stretch, commonest, (above, below) in zip(stretches, columns, panels, strict=True):
        extent = stretch.start, stretch.end, 0, 1
        low, high = np.percentile(stretch.levels, [20, 99.9])
        above.imshow(
            stretch.levels.T,
            "magma",
            origin="lower",
            aspect="auto",
            extent=extent,
            vmin=low,
            vmax=high,
        )
        above.set(xticks=[], yticks=[], ylabel="Mel band")
        above.set_title(stretch.title, loc="left", fontsize=8)
        _draw_events(below, stretch, commonest)
        names = [short(classes[column]) for column in commonest]
        below.set_yticks(range(len(commonest)), names, fontsize=7)
    panels[-1, 1].set_xlabel("Time (s)")
    legend = [Patch(color=_FOUND, label="Found")]
    if any(stretch.truth is not None for stretch in stretches):
        legend.insert(0, Patch(color=_TRUE, label="True"))
    figure.legend(handles=legend, loc="outside lower center", ncols=2, frameon=False)
    return figure


def _inside(sounds: Candidates | None, stretch: Shown) -> Candidates:
    sounds = sounds or Candidates.of([])
    return sounds.take((sounds.offsets > stretch.start) & (sounds.onsets < stretch.end))


def _commonest(stretch: Shown) -> list[int]:
    both = (_inside(events, stretch).columns for events in (stretch.truth, stretch.found))
    columns, counts = np.unique(np.append(*both), return_counts=True)
    return sorted(columns[np.argsort(-counts)[:_MOST_CLASSES]])


def _draw_events(axes: Axes, stretch: Shown, columns: list[int]) -> None:
    for sounds, top, colour in ((stretch.truth, -0.4, _TRUE), (stretch.found, 0, _FOUND)):
        onsets, offsets, of_class, _ = _inside(sounds, stretch)
        for row, column in enumerate(columns):
            spans = np.column_stack([onsets, offsets - onsets])[of_class == column].tolist()
            axes.broken_barh(
                spans, (row + top, 0.4), color=colour, edgecolor="white", linewidth=0.4
            )
    axes.set(xlim=(stretch.start, stretch.end), ylim=(max(len(columns), 1) - 0.5, -0.5))
    axes.grid(visible=False)
