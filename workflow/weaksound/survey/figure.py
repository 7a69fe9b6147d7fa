"""Drawing a survey."""

from pathlib import Path

from weaksound.core.tables import read_table
from weaksound.figures.style import save_pages
from weaksound.models.stored import read_decoder
from weaksound.survey.findings import MISSING, SCORED
from weaksound.survey.pages import survey_pages


def plot(
    survey: Path, files: Path, model: str | Path, *, title: str, timezone: str | None, pages: Path
) -> None:
    """Write a page on all sites together, and one on each."""
    listed = read_table(files)
    scored = listed[listed["status"] == SCORED]
    clock = f"Times are in {timezone}" if timezone else "No time zone was given"
    notes = [f"Files scored, at all sites: {len(scored):,} of {len(listed):,}", clock]
    if missing := (listed["status"] == MISSING).sum():
        notes.append(f"Files that are missing, and count as not recorded: {missing:,}")
    if untimed := (scored["time"] == "").sum():
        notes.append(f"Files with no time, which count only by site: {untimed:,}")
    if doubtful := ", ".join(read_decoder(Path(model)).doubtful_classes):
        notes.append(f"Only the surest events, since the model showed no skill: {doubtful}")
    save_pages(survey_pages(read_table(survey), title, notes), pages)
