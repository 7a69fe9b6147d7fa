"""Telling the reports that the pipeline made from a user's files in a study's ``reports``.

A job's record says what it wrote, but is gone while the job runs, and so after a kill. So each
report also has a note: empty while it is being made, and then the digest of its content.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from weaksound.core.contents import content_of
from weaksound.core.errors import InputError
from weaksound.core.storage import write_text
from weaksound.study.job import Job

_NOTES = ".made"


def reports_of(job: Job) -> list[Path]:
    """Return those of a job's outputs that are reports."""
    return [path for path in job.products if path.parent == job.folder / "reports"]


@contextmanager
def noting_reports(job: Job) -> Iterator[None]:
    """Note that the reports which the block writes are the pipeline's."""
    for report in reports_of(job):
        write_text(_note_on(report), "")
    yield
    for report in reports_of(job):
        write_text(_note_on(report), content_of(report))


def written_reports(reports: Path) -> set[tuple[Path, str]]:
    """Return each report that a job finished in a folder, with the digest that it had then."""
    written = {(reports / note.name, _read_note(note)) for note in reports.glob(f"{_NOTES}/[!.]*")}
    for record in (reports.parent / "recipes/reports").glob("[!.]*.json"):
        outputs = _read_record(record).get("outputs", {})
        written |= {(Path(path), content) for path, content in outputs.items()}
    return {(path, content) for path, content in written if content and path.parent == reports}


def finished_reports(reports: Path) -> list[Path]:
    """Return the files of a folder that are as their jobs left them."""
    return sorted(path for path, content in written_reports(reports) if content_of(path) == content)


def is_pipelines(report: Path, job: Job | None) -> bool:
    """Whether the pipeline made a file, which is an output of `job` if there is one."""
    note = _note_on(report)
    is_unfinished = note.exists() and not _read_note(note)
    # Records of the earliest versions have this key, and do not say what the files held.
    has_old_record = job is not None and "recipe" in _read_record(job.record)
    is_as_written = (report, content_of(report)) in written_reports(report.parent)
    return is_unfinished or has_old_record or is_as_written


def forget_unfinished(reports: Path) -> None:
    """Give up the names of the reports that were begun, and are not there."""
    for note in reports.glob(f"{_NOTES}/[!.]*"):
        if not _read_note(note) and not (reports / note.name).exists():
            note.unlink()


def check_outputs(job: Job) -> None:
    """Refuse a job that would replace a user's file. Snakemake deletes outputs before it runs."""
    for report in reports_of(job):
        if os.path.lexists(report) and not is_pipelines(report, job):
            raise InputError(in_the_way([report]))


def in_the_way(paths: list[Path]) -> str:
    """Return the line about a user's files that have the names of reports."""
    return (
        f"{', '.join(map(str, paths))}: not as weaksound wrote it, so no report replaces it; "
        f"move it out of {paths[0].parent}/, or delete it"
    )


def _note_on(report: Path) -> Path:
    return report.parent / _NOTES / report.name


def _read_note(note: Path) -> str:
    return note.read_text(encoding="utf-8")


def _read_record(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}
