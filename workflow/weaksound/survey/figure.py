"""Drawing a survey."""

from itertools import chain
from pathlib import Path

import pandas as pd

from weaksound.core.tables import read_table
from weaksound.figures.style import save_pages
from weaksound.models.stored import read_decoder
from weaksound.survey.calendar import Calendar
from weaksound.survey.findings import COPY, MISSING, SCORED
from weaksound.survey.pages import survey_pages
from weaksound.survey.presence_pages import presence_pages


def plot(
    survey: Path,
    files: Path,
    presence: Path,
    evidence: Path,
    model: str | Path,
    *,
    title: str,
    calendar: Calendar,
    pages: Path,
) -> None:
    """Write the grid of presence, a page on all sites together, and one on each."""
    listed = read_table(files)
    scored = listed[listed["status"] == SCORED]
    notes = [f"Files scored, at all sites: {len(scored):,} of {len(listed):,}"]
    notes += _on_the_clock(scored["time"], calendar)
    if missing := (listed["status"] == MISSING).sum():
        notes.append(f"Files that are missing, and count as not recorded: {missing:,}")
    if copies := (listed["status"] == COPY).sum():
        notes.append(f"Copies, which do not count: {copies:,}")
    if untimed := (scored["time"] == "").sum():
        notes.append(f"Files with no time, which count only by site: {untimed:,}")
    grids = presence_pages(read_table(presence), read_table(evidence), title, notes)
    on_events = [*notes, "Events are the model's, except where a listener has overruled it"]
    if doubtful := ", ".join(read_decoder(Path(model)).doubtful_classes):
        on_events.append(f"Only the surest events, since the model showed no skill: {doubtful}")
    save_pages(chain(grids, survey_pages(read_table(survey), title, on_events)), pages)


def _on_the_clock(times: pd.Series, calendar: Calendar) -> list[str]:
    offsets = times[times != ""].str.extract(r"T.*([+-]\d\d:\d\d)$")[0]
    stated = ", ".join(f"UTC{offset}" for offset in sorted(offsets.dropna().unique()))
    if not stated:
        notes = ["No time zone was given"]
    elif calendar.local_time:
        notes = [f"Times are those of {calendar.local_time}"]
    else:
        notes = [f"Times are as each recorder kept them: {stated}"]
    if stated and (unknown := offsets.isna().sum()):
        notes.append(f"Files with no known offset, whose clocks are taken as they are: {unknown:,}")
    if calendar.day_starts:
        notes.append(f"A day starts at {calendar.day_starts}:00, and has that date")
    return notes
