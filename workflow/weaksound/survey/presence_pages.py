"""Presence as a grid of sites and days, for each class."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from weaksound.figures.panels import short
from weaksound.figures.style import new_figure
from weaksound.survey.pages import PAGE_WIDTH, days_between, with_notes
from weaksound.survey.presence import CONFIRMED, NOT_FOUND, UNCHECKED

_KEY = {
    CONFIRMED: ("#00604b", "Confirmed by ear"),
    UNCHECKED: ("#f6c667", "Not checked yet"),
    NOT_FOUND: ("white", "Not found, which is not to say absent"),
}
_NOT_RECORDED = "0.8"
_ROWS_ON_A_PAGE, _MOST_DAY_LABELS = 50, 30
_DISPUTED: dict[str, Any] = {"marker": "x", "color": "#b0006d", "linestyle": "", "markersize": 5}


def presence_pages(
    presence: pd.DataFrame, evidence: pd.DataFrame, title: str, notes: list[str]
) -> Iterator[Figure]:
    """Yield pages with a row for each class and site, and a column for each day."""
    days = days_between(presence["day"]) + [""] * ("" in set(presence["day"]))
    sites = sorted(set(presence["site"]))
    codes = presence.assign(code=presence["status"].map(list(_KEY).index))
    disputed = evidence[evidence["outcome"] != "yes"].drop_duplicates(["class", "site", "day"])
    panels = [
        (label, sites[first : first + _ROWS_ON_A_PAGE], of_class)
        for label, of_class in codes.groupby("class", sort=False)
        for first in range(0, len(sites), _ROWS_ON_A_PAGE)
    ]
    on_a_page = max(1, _ROWS_ON_A_PAGE // (len(sites) + 3))
    for first in range(0, len(panels), on_a_page):
        shown = panels[first : first + on_a_page]
        height = 2.2 + sum(0.45 + 0.2 * len(some_sites) for _, some_sites, _ in shown)
        figure = new_figure(PAGE_WIDTH, height, f"{title}: presence by site and day")
        all_axes = figure.subplots(len(shown), sharex=True, squeeze=False)[:, 0]
        for axes, (label, some_sites, of_class) in zip(all_axes, shown, strict=True):
            grid = of_class.pivot(index="site", columns="day", values="code")
            grid = grid.reindex(index=some_sites, columns=days)
            _draw(axes, grid, disputed[disputed["class"] == label])
            confirmed = (of_class["status"] == CONFIRMED).sum()
            axes.set_title(f"{short(label)}: confirmed on {confirmed} of {len(of_class)} site-days")
        _add_key(figure)
        yield with_notes(figure, notes)


def _draw(axes: Axes, grid: pd.DataFrame, disputed: pd.DataFrame) -> None:
    colours = ListedColormap([colour for colour, _ in _KEY.values()]).with_extremes(
        bad=_NOT_RECORDED
    )
    axes.imshow(grid.to_numpy(float), colours, aspect="auto", interpolation="none", vmin=0, vmax=2)
    rows, columns = (
        grid.index.get_indexer(disputed["site"]),
        grid.columns.get_indexer(disputed["day"]),
    )
    axes.add_line(Line2D(columns[rows >= 0], rows[rows >= 0], **_DISPUTED))
    axes.grid(False)
    site_count, day_count = grid.shape
    axes.hlines(np.arange(1, site_count) - 0.5, -0.5, day_count - 0.5, "0.6", linewidth=0.4)
    if day_count <= 4 * _MOST_DAY_LABELS:
        axes.vlines(np.arange(1, day_count) - 0.5, -0.5, site_count - 0.5, "0.6", linewidth=0.4)
    axes.set_yticks(range(site_count), map(short, grid.index))
    labelled = np.arange(day_count)[:: -(-day_count // _MOST_DAY_LABELS)]
    axes.set_xticks(labelled, [day or "no time" for day in grid.columns[labelled]], rotation=90)


def _add_key(figure: Figure) -> None:
    kinds = [*_KEY.values(), (_NOT_RECORDED, "Not recorded")]
    patches = [Patch(facecolor=colour, edgecolor="0.6", label=text) for colour, text in kinds]
    cross = Line2D([], [], label="Hearings disagreed", **_DISPUTED)
    figure.legend(handles=[*patches, cross], loc="outside right upper", frameon=False)
