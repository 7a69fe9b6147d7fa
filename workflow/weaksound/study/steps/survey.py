"""From an archive's vectors to its events, and the reports on them."""

from pathlib import Path

from weaksound.study import budget
from weaksound.study.archive import archive_root, archive_shards, batches, digest_stamps, surveyor
from weaksound.study.job import Job
from weaksound.study.settings import Study
from weaksound.study.step import step
from weaksound.study.steps.archive import archive_features, features_use_gpu, manifest
from weaksound.study.steps.search import final_model
from weaksound.survey.batch import Batch


def scores_on_gpu(study: Study, **_: int) -> bool:
    """Whether scoring computes features, and does so on a GPU."""
    return not surveyor(study).has_vectors and features_use_gpu(study)


@step(
    {"findings": "archive/findings/{batch}.jsonl"},
    mem_mb=3000,
    minutes=lambda study, batch: budget.extraction_minutes(surveyor(study).kinds),
    uses_gpu=scores_on_gpu,
)
def detect(study: Study, batch: int) -> Job:
    """Find the events in a batch of shards: in their vectors, or if it has none in their audio."""
    return scoring_job(study, batch, "weaksound.survey.detecting:detect")


def scoring_job(study: Study, batch: int, function: str) -> Job:
    """Return the job of a function that scores a batch."""
    model, shards = surveyor(study), batches(study).get(batch, [])
    unstored = {} if model.has_vectors else archive_shards(study).get(batch, {})
    arguments = {
        "model": surveying_model(study),
        "batch": Batch(archive_root(study), _receipts(study, shards), study.survey.any_rate),
        "decoding": study.survey.decoding,
    }
    return Job(
        function,
        arguments,
        code=[*model.code, *(kind.code for kind in model.kinds)],
        sources=stored_model(study),
        watched={"files": digest_stamps(unstored)},
        options={"unstored": list(unstored), "device": "cuda" if scores_on_gpu(study) else "cpu"},
        after=[manifest.file(study)],
    )


@step(
    {
        "detections": "reports/detections.csv",
        "files": "reports/files.csv",
        "survey": "reports/survey.csv",
    },
)
def tabulate_survey(study: Study) -> Job:
    """Write the survey's tables."""
    arguments = {
        "manifest": manifest.file(study),
        "findings": _findings(study),
        "model": surveying_model(study),
        "decoding": study.survey.decoding,
    }
    return Job(
        "weaksound.survey.tables:tabulate",
        arguments,
        sources=stored_model(study),
        options={"shards": _receipts(study, list(archive_shards(study)))},
    )


@step({"pages": "reports/survey.pdf"})
def plot_survey(study: Study) -> Job:
    """Draw the activity at each site."""
    tables = tabulate_survey.files(study)
    arguments = {
        "survey": tables["survey"],
        "files": tables["files"],
        "model": surveying_model(study),
        "title": study.title,
        "timezone": study.entry.timezone,
    }
    return Job("weaksound.survey.figure:plot", arguments)


@step({"folder": "clips/"}, mem_mb=2000, minutes=60)
def clips(study: Study) -> Job:
    """Export the best detections of each class."""
    arguments = {
        "root": archive_root(study),
        "manifest": manifest.file(study),
        "findings": _findings(study),
        "count": study.survey.clips,
    }
    return Job("weaksound.survey.clips:export_clips", arguments)


def _receipts(study: Study, shards: list[int]) -> list[Path]:
    has_vectors = surveyor(study).has_vectors
    return [archive_features.file(study, shard) for shard in shards] if has_vectors else []


def _findings(study: Study) -> list[Path]:
    return [detect.file(study, batch) for batch in batches(study)]


def surveying_model(study: Study) -> str | Path:
    """Return the model: as text if it is the user's file, as a path if a job makes it."""
    model = surveyor(study)
    return model.name if model.stored_rows else final_model(study, model.name)


def stored_model(study: Study) -> list[str]:
    """Return the sources of a job that reads the model: its file, if that is the user's."""
    return [surveyor(study).name] if surveyor(study).stored_rows else []
