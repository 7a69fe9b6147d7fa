"""What the steps of all reports share: their files, and the models' names in print."""

from collections import Counter
from pathlib import Path

from weaksound.study.plan import RunKey
from weaksound.study.settings import Study
from weaksound.study.steps.runs import score


def as_table(stem: str) -> list[str]:
    """Return the outputs of a report's table: CSV and LaTeX."""
    return [f"reports/{stem}.csv", f"reports/{stem}.tex"]


def as_picture(stem: str) -> list[str]:
    """Return the outputs of a report's figure: PDF and PNG."""
    return [f"reports/{stem}.pdf", f"reports/{stem}.png"]


def summaries_of(study: Study, runs: list[RunKey]) -> list[Path]:
    """Return each run's summary of its scores."""
    return [score.files(study, run)["summary"] for run in runs]


def predictions_of(study: Study, runs: list[RunKey]) -> list[Path]:
    """Return each run's table of its test recordings."""
    return [score.files(study, run)["table"] for run in runs]


def titles_of(study: Study, models: list[str]) -> dict[str, str]:
    """Return the models' names in print. Plots tell models apart by them, so none may repeat."""
    titles = {model: study.title_of(model) for model in models}
    counts = Counter(titles.values())
    return {m: title if counts[title] == 1 else f"{title} ({m})" for m, title in titles.items()}
