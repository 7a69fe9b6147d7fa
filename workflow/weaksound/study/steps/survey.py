"""From an archive's vectors to its events, and the reports on them."""

import os
from pathlib import Path

from weaksound.study.archive import archive_root, batches, surveyor
from weaksound.study.job import Job
from weaksound.study.settings import Study
from weaksound.study.step import step
from weaksound.study.steps.archive import features_use_gpu, manifest, shards_minutes, stored_archive
from weaksound.study.steps.search import final_model
from weaksound.study.verdicts import audit_answers, digest_answers, sorted_verdicts


def scores_on_gpu(study: Study, **_: int) -> bool:
    """Whether scoring computes features, and does so on a GPU."""
    return not surveyor(study).has_vectors and features_use_gpu(study)


def scoring_minutes(study: Study, batch: int) -> float:
    """Return the time to score a batch, which may mean reading all of its audio."""
    return shards_minutes(study, batches(study).get(batch, []))


@step(
    {"findings": "archive/findings/{batch}.jsonl"},
    mem_mb=3000,
    minutes=scoring_minutes,
    uses_gpu=scores_on_gpu,
)
def detect(study: Study, batch: int) -> Job:
    """Find the events in a batch of shards: in their vectors, or if it has none in their audio."""
    return scoring_job(study, batch, "weaksound.survey.detecting:detect")


def scoring_job(study: Study, batch: int, function: str) -> Job:
    """Return the job of a function that scores a batch."""
    model = surveyor(study)
    arguments = {
        "model": surveying_model(study),
        "batch": stored_archive(study, batches(study).get(batch, [])),
        "decoding": study.survey.decoding,
        "any_rate": study.survey.any_rate,
    }
    return Job(
        function,
        arguments,
        code=[*model.code, *(kind.code for kind in model.kinds)],
        sources=stored_model(study),
        options={"device": "cuda" if scores_on_gpu(study) else "cpu"},
    )


@step({"copies": "archive/copies.json"})
def find_copies(study: Study) -> Job:
    """Tell which files hold a recording that another file holds too."""
    arguments = {"manifest": manifest.file(study), "findings": _findings(study)}
    return Job("weaksound.survey.copies:find_copies", arguments)


@step(
    {
        "detections": "reports/detections.csv",
        "files": "reports/files.csv",
        "survey": "reports/survey.csv",
        "presence": "reports/presence.csv",
        "evidence": "reports/presence_evidence.csv",
        "questions": "archive/presence_questions.json",
    },
)
def tabulate_survey(study: Study) -> Job:
    """Write the survey's tables."""
    arguments = {
        "manifest": manifest.file(study),
        "findings": _findings(study),
        "copies": find_copies.file(study),
        "model": surveying_model(study),
        "decoding": study.survey.decoding,
        "pattern": study.entry.archive_pattern,
        "timezone": study.entry.timezone,
        "calendar": study.survey.calendar,
        "clocks": study.entry.clocks,
    }
    answers = {"verdicts": sorted_verdicts(study), "audit": audit_answers(study)}
    return Job(
        "weaksound.survey.tables:tabulate",
        arguments,
        sources=stored_model(study),
        watched={
            name: digest_answers(table.labels, table.ledger) for name, table in answers.items()
        },
        options={"archive": stored_archive(study), **answers},
    )


@step({"pages": "reports/survey.pdf"})
def plot_survey(study: Study) -> Job:
    """Draw the presence and the activity at each site."""
    tables = tabulate_survey.files(study)
    arguments = {
        **{name: tables[name] for name in ("survey", "files", "presence", "evidence")},
        "model": surveying_model(study),
        "title": study.title,
        "calendar": study.survey.calendar,
    }
    return Job("weaksound.survey.figure:plot", arguments)


@step({"folder": "clips/"}, mem_mb=2000, minutes=60)
def clips(study: Study) -> Job:
    """Export the best detections of each class."""
    arguments = {
        "root": archive_root(study),
        "detections": tabulate_survey.file(study),
        "count": study.survey.clips,
    }
    return Job("weaksound.survey.clips:export_clips", arguments)


@step({"folder": "raven/"})
def raven(study: Study) -> Job:
    """Export the detections as Raven's selection tables."""
    arguments = {
        "root": os.path.abspath(archive_root(study)),
        "manifest": manifest.file(study),
        "detections": tabulate_survey.file(study),
        "model": surveying_model(study),
    }
    return Job("weaksound.survey.raven:export_tables", arguments, sources=stored_model(study))


def _findings(study: Study) -> list[Path]:
    return [detect.file(study, batch) for batch in batches(study)]


def surveying_model(study: Study) -> str | Path:
    """Return the model: as text if it is the user's file, as a path if a job makes it."""
    model = surveyor(study)
    return model.name if model.stored_rows else final_model(study, model.name)


def stored_model(study: Study) -> list[str]:
    """Return the sources of a job that reads the model: its file, if that is the user's."""
    return [surveyor(study).name] if surveyor(study).stored_rows else []
