"""From an archive's vectors to its events, and the reports on them."""

from collections import defaultdict
from pathlib import Path

from weaksound.corpus.shards import WHOLE
from weaksound.jobs.job import Job
from weaksound.study import budget
from weaksound.study.archive import archive_root, archive_shards, digest_stamps, surveyor
from weaksound.study.plan import RunKey
from weaksound.study.settings import Study, once_per_study
from weaksound.study.step import step
from weaksound.study.steps.archive import archive_features, features_use_gpu, manifest
from weaksound.study.steps.runs import model_file

_LEVELS_IN_A_BATCH = 3
"""Scoring stored vectors is quicker than starting a job, so one job takes up to 2³ shards."""


def _detects_on_gpu(study: Study, **_: int) -> bool:
    return not surveyor(study).has_vectors and features_use_gpu(study)


@step(
    {"findings": "archive/findings/{batch}.jsonl"},
    mem_mb=3000,
    minutes=lambda study, batch: budget.extraction_minutes(surveyor(study).kinds),
    uses_gpu=_detects_on_gpu,
)
def detect(study: Study, batch: int) -> Job:
    """Find the events in a batch of shards: in their vectors, or if it has none in their audio."""
    model, shards = surveyor(study), batches(study).get(batch, [])
    unstored = {} if model.has_vectors else archive_shards(study).get(batch, {})
    arguments = {
        "model": _model_file(study),
        "root": archive_root(study),
        "shards": _receipts(study, shards),
        "decoding": study.survey.decoding,
        "any_rate": study.survey.any_rate,
    }
    return Job(
        "weaksound.jobs.survey.detecting:detect",
        arguments,
        code=[*model.code, *(kind.code for kind in model.kinds)],
        sources=_stored_model(study),
        watched={"files": digest_stamps(unstored)},
        options={"unstored": list(unstored), "device": "cuda" if _detects_on_gpu(study) else "cpu"},
        after=[manifest.file(study)],
    )


@step(
    {
        "detections": "reports/detections.csv",
        "files": "reports/files.csv",
        "survey": "reports/survey.csv",
    }
)
def tabulate(study: Study) -> Job:
    """Write the survey's tables."""
    arguments = {
        "manifest": manifest.file(study),
        "findings": _findings(study),
        "model": _model_file(study),
        "decoding": study.survey.decoding,
    }
    return Job(
        "weaksound.jobs.survey.tables:tabulate",
        arguments,
        sources=_stored_model(study),
        options={"shards": _receipts(study, list(archive_shards(study)))},
    )


@step({"pages": "reports/survey.pdf"})
def plot(study: Study) -> Job:
    """Draw the activity at each site."""
    tables = tabulate.files(study)
    arguments = {
        "survey": tables["survey"],
        "files": tables["files"],
        "model": _model_file(study),
        "title": study.title,
        "timezone": study.entry.timezone,
    }
    return Job("weaksound.jobs.survey.figure:plot", arguments)


@step({"folder": "clips/"}, mem_mb=2000, minutes=60)
def clips(study: Study) -> Job:
    """Export the best detections of each class."""
    arguments = {
        "root": archive_root(study),
        "manifest": manifest.file(study),
        "findings": _findings(study),
        "count": study.survey.clips,
    }
    return Job("weaksound.jobs.survey.clips:export_clips", arguments)


@once_per_study
def batches(study: Study) -> dict[int, list[int]]:
    """Return the shards of each batch, which is named after the shard that they were cut from."""
    members = defaultdict(list)
    levels = _LEVELS_IN_A_BATCH if surveyor(study).has_vectors else 0
    for shard in archive_shards(study):
        members[max(shard >> levels, WHOLE)].append(shard)
    return members


def _receipts(study: Study, shards: list[int]) -> list[Path]:
    has_vectors = surveyor(study).has_vectors
    return [archive_features.file(study, shard) for shard in shards] if has_vectors else []


def _findings(study: Study) -> list[Path]:
    return [detect.file(study, batch) for batch in batches(study)]


def _model_file(study: Study) -> str | Path:
    """Return the model: as text if it is the user's file, as a path if a job makes it."""
    model = surveyor(study)
    return model.name if model.stored_rows else model_file(study, RunKey(model.name))


def _stored_model(study: Study) -> list[str]:
    return [surveyor(study).name] if surveyor(study).stored_rows else []
