"""What the steps of all reports share: their files, and the models' names in print."""

from collections import Counter
from pathlib import Path
from typing import Any

from weaksound.jobs.job import Job
from weaksound.study.digests import logic_digest
from weaksound.study.plan import RunKey
from weaksound.study.settings import Study


def report_job(study: Study, function: str, arguments: dict[str, Any], **outputs: Any) -> Job:
    """Plan a function of `weaksound.jobs.reports`."""
    function = f"weaksound.jobs.reports.{function}"
    return Job(function, study.folder, arguments, outputs, logic_digest(function))


def run_files(study: Study, runs: list[RunKey], name: str) -> list[Path]:
    """Return one file of each run."""
    return [run.folder(study) / name for run in runs]


def report_file(study: Study, name: str) -> Path:
    """Return a file of the study's reports."""
    return study.folder / "reports" / name


def table_files(study: Study, stem: str) -> list[Path]:
    """Return a table as CSV and as LaTeX."""
    return [report_file(study, f"{stem}.csv"), report_file(study, f"{stem}.tex")]


def picture_files(study: Study, stem: str) -> list[Path]:
    """Return a figure as PDF and as PNG."""
    return [report_file(study, f"{stem}.pdf"), report_file(study, f"{stem}.png")]


def titles_of(study: Study, models: list[str]) -> dict[str, str]:
    """Return the models' names in print. Plots tell models apart by them, so none may repeat."""
    titles = {model: study.title_of(model) for model in models}
    counts = Counter(titles.values())
    return {m: title if counts[title] == 1 else f"{title} ({m})" for m, title in titles.items()}
