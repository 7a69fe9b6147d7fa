"""What the steps of all reports share: their files, and the models' names in print."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from weaksound.study.plan import RunKey
from weaksound.study.settings import Study
from weaksound.study.steps.runs import score
from weaksound.study.sweep import as_cell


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


def mixed_title(study: Study, swept: Sequence[str] = ()) -> str:
    """Return the corpus's name, with all in which its mixtures are not the paper's.

    The `swept` settings are left out, since a figure shows their values.
    """

    def is_fixed(key: str) -> bool:
        return not any(f"{key}.".startswith(f"{other}.") for other in swept)

    title, background = study.title, study.segments.background
    if background and is_fixed("segments.background.snr_db"):
        levels = " to ".join(f"{level:g}" for level in sorted(background.snr_db))
        title += f", in noise at {levels} dB SNR"
    departures = []
    events = study.segments.model_dump(include={"events"}, exclude_defaults=True).get("events")
    if events and is_fixed("segments.events"):
        departures.append(f"{events} event{'s' * (events != 1)} a segment")
    for block in ("labels", "features"):  # their defaults are the paper's
        for name, value in getattr(study, block).model_dump(exclude_defaults=True).items():
            if is_fixed(f"{block}.{name}"):
                departures.append(f"{block}.{name} {as_cell(value)}")
    return f"{title} (unlike the paper: {', '.join(departures)})" if departures else title
