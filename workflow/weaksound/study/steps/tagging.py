"""The reports of a tagged corpus."""

from dataclasses import replace
from pathlib import Path

from weaksound.corpus.files import CorpusFiles
from weaksound.jobs.job import Job, digest_of
from weaksound.jobs.reports.fold_files import FoldFiles
from weaksound.reports.review.page import read_parts
from weaksound.study import plan
from weaksound.study.digests import logic_digest
from weaksound.study.plan import RunKey
from weaksound.study.settings import Study
from weaksound.study.steps.corpus import verdict_rows
from weaksound.study.steps.features import recording_files
from weaksound.study.steps.naming import (
    picture_files,
    report_file,
    report_job,
    run_files,
    table_files,
    titles_of,
)
from weaksound.study.steps.runs import model_file


def point(study: Study, key: RunKey) -> Job:
    """Find the times of suspects, with a model's folds and its final fit."""
    function, folds = "weaksound.jobs.pointing:point", [*range(study.fold_count), None]
    arguments = {
        "corpus": CorpusFiles.below(study.folder),
        "features": recording_files(study, key),
        "models": [model_file(study, key._replace(fold=fold)) for fold in folds],
    }
    outputs = {"table": _times_file(study, key.model)}
    return Job(
        function,
        study.folder,
        arguments,
        outputs,
        logic_digest(function),
        plugins=tuple(study.plugins),
    )


def aggregate(study: Study) -> Job:
    """Sum up the out-of-fold scores, and describe the final models."""
    arguments = {
        "corpus": CorpusFiles.below(study.folder),
        "held_out": run_files(
            study, plan.fold_runs(study, "tagging", study.models), "held_out.csv"
        ),
        "folds": _folds(study),
        "finals": {model: model_file(study, RunKey(model)) for model in study.models},
        "times": {model: _times_file(study, model) for model in study.models},
        "seed": study.seed,
        "has_tags": bool(study.entry.tags),
    }
    return report_job(
        study,
        "tagging:tagging",
        arguments,
        precision=table_files(study, "tagging"),
        summary=table_files(study, "tagging_summary"),
        suspects=report_file(study, "suspects.csv"),
    )


def plot(study: Study) -> Job:
    """Draw the measures per class."""
    arguments = {
        "precision": report_file(study, "tagging.csv"),
        "summary": report_file(study, "tagging_summary.csv"),
        "corpus": study.title,
        "titles": titles_of(study, study.models),
    }
    return report_job(study, "figures:tagging", arguments, picture=picture_files(study, "tagging"))


def review(study: Study) -> Job:
    """Build the page on which suspects are judged."""
    plan.require_tags(study)
    arguments = {
        "corpus": CorpusFiles.below(study.folder),
        "summary": report_file(study, "tagging_summary.csv"),
        "folds": _folds(study),
        "verdicts": verdict_rows(study),
        "title": study.title,
        **study.review.model_dump(),
    }
    job = report_job(study, "review:review", arguments, page=report_file(study, "review.html"))
    return replace(job, watched={"page": digest_of(read_parts())})


def _times_file(study: Study, model: str) -> Path:
    return study.folder / "tagging" / model / "times.csv"


def _folds(study: Study) -> dict[str, list[FoldFiles]]:
    """Return the files of each model's first repeat."""
    return {
        model: [
            FoldFiles.below(RunKey(model, fold).folder(study)) for fold in range(study.fold_count)
        ]
        for model in study.models
    }
