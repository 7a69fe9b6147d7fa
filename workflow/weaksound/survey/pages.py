"""The pages of a survey: activity by site, by hour and by day, beside the hours recorded."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, PowerNorm
from matplotlib.figure import Figure

from weaksound.figures.panels import short
from weaksound.figures.style import new_figure

PAGE_WIDTH = 11.0
_MOST_SITES = 50
_MOST_DAYS = 1000
"""Over a longer span, as one wrong clock gives, only the days that were recorded are drawn."""
_MOST_LABELS = {"site": _MOST_SITES, "hour": 8, "day": 8}
_TITLES = {"site": "By site", "hour": "By hour of the day", "day": "By day"}
# The palest shades are left out, so that one rare event differs clearly from none.
_SHADES = colormaps["YlOrRd"](np.linspace(0.2, 1, 256))
_COLOURS = ListedColormap(_SHADES).with_extremes(under="white", bad="0.85")
_KEY = "White: recorded, and nothing was found. Grey: not recorded"


class _Panel(NamedTuple):
    """The hours recorded in some columns, and (classes, columns) events per such hour."""

    by: str
    hours: pd.Series
    rates: pd.DataFrame


def survey_pages(survey: pd.DataFrame, title: str, notes: list[str]) -> Iterator[Figure]:
    """Yield a page on all sites together, and then one on each site if there are several."""
    # A listener may have heard something at a site where nothing could be scored.
    survey = survey[survey.groupby("site")["recorded_seconds"].transform("any").astype(bool)]
    if survey.empty:
        yield with_notes(new_figure(PAGE_WIDTH, 2, f"{title}: no file could be scored"), notes)
        return
    if unproven := list(survey["class"][survey["events"].isna()].unique()):
        notes = [*notes, f"Not looked for, since the model showed no skill: {', '.join(unproven)}"]
    sites = list(survey.groupby("site")["recorded_seconds"].sum().nlargest(_MOST_SITES).index)
    if (count := survey["site"].nunique()) > len(sites):
        notes = [*notes, f"Of {count:,} sites, the {len(sites)} most recorded are drawn singly"]
    columns = {"site": sorted(sites), "hour": range(24), "day": days_between(survey["day"])}
    if count == 1:
        yield _page(survey, f"{title}: site {sites[0]}", columns, notes)
        return
    yield _page(survey, f"{title}: all {count:,} sites", columns, notes)
    for site, of_site in survey[survey["site"].isin(sites)].groupby("site"):
        yield _page(of_site, f"{title}: site {site}", columns | {"site": [site]}, notes)


def days_between(days: pd.Series) -> list[str]:
    """Return the columns of a panel by day."""
    recorded = sorted(set(days) - {""})
    if not recorded:
        return []
    every_day = np.arange(np.datetime64(recorded[0]), np.datetime64(recorded[-1]) + 1)
    return list(every_day.astype(str)) if len(every_day) <= _MOST_DAYS else recorded


def _page(
    survey: pd.DataFrame, title: str, columns: dict[str, Sequence[Any]], notes: list[str]
) -> Figure:
    totals = survey.groupby("class", sort=False)["events"].sum(min_count=1)
    panels = [_panel(survey, by, values) for by, values in columns.items()]
    panels = [panel for panel in panels if panel.hours.any()]
    rows_height = min(0.4 + 0.22 * len(totals), 100)
    hours = survey["recorded_seconds"].sum() / len(totals) / 3600
    figure = new_figure(PAGE_WIDTH, 3.1 + rows_height, f"{title}, {hours:,.1f} hours recorded")
    widths = {"site": np.clip(0.5 * len(columns["site"]) ** 0.7, 0.5, 8), "hour": 4, "day": 5}
    tops, bottoms = figure.subplots(
        2,
        len(panels),
        sharex="col",
        squeeze=False,
        height_ratios=[0.9, rows_height],
        width_ratios=[widths[panel.by] for panel in panels],
    )
    # The root keeps a rare class visible beside a common one.
    highest = max(1, *(panel.rates.fillna(0).to_numpy().max() for panel in panels))
    norm = PowerNorm(0.5, vmin=1e-9, vmax=highest)
    for panel, top, bottom in zip(panels, tops, bottoms, strict=True):
        _draw(panel, top, bottom, norm)
    names = [
        f"{short(name)} ({'not looked for' if pd.isna(total) else f'{total:,.0f}'})"
        for name, total in totals.items()
    ]
    bottoms[0].set_yticks(range(len(names)), names)
    bottoms[0].set_ylabel("Class (events)")
    tops[0].set_ylabel("Hours\nrecorded")
    figure.colorbar(
        bottoms[0].images[0], ax=[*tops, *bottoms], label="Events per hour recorded", pad=0.015
    )
    return with_notes(figure, [_KEY, *notes])


def _panel(survey: pd.DataFrame, by: str, columns: Sequence[Any]) -> _Panel:
    classes = survey["class"].unique()
    # Every class has the same hours.
    one_class = survey[survey["class"] == classes[0]]
    hours = one_class.groupby(by)["recorded_seconds"].sum().reindex(columns, fill_value=0) / 3600
    events = survey.groupby(["class", by])["events"].sum(min_count=1).unstack()
    return _Panel(by, hours, events.reindex(index=classes, columns=columns) / hours[hours > 0])


def _draw(panel: _Panel, top: Axes, bottom: Axes, norm: PowerNorm) -> None:
    places = np.arange(len(panel.hours))
    top.bar(places, panel.hours, 0.85, color="0.45", linewidth=0)
    top.set_title(_TITLES[panel.by])
    top.grid(False, axis="x")
    rates = panel.rates.reindex(columns=panel.hours.index).to_numpy(float)
    bottom.imshow(rates, _COLOURS, norm, aspect="auto", interpolation="none")
    bottom.grid(False)
    bottom.hlines(np.arange(1, len(rates)) - 0.5, -0.5, len(places) - 0.5, "0.7", linewidth=0.4)
    labelled = places[:: -(-len(places) // _MOST_LABELS[panel.by])]
    labels = [short(str(name)) for name in panel.hours.index[labelled]]
    bottom.set_xticks(labelled, labels, rotation=0 if panel.by == "hour" else 90)
    bottom.tick_params(bottom=True, length=2)
    bottom.set_yticks([])


def with_notes(figure: Figure, notes: list[str]) -> Figure:
    """Return the figure with some sentences at its foot."""
    text = textwrap.shorten(". ".join(notes) + ".", 900, placeholder=" …")
    figure.supxlabel(textwrap.fill(text, 180), fontsize=7.5)
    return figure
