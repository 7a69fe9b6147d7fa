"""The pages that ask a listener, and the audit's figures."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from weaksound.core.contents import digest_of
from weaksound.core.errors import InputError
from weaksound.labels.answers import Answers
from weaksound.listening.page.rendering import read_parts
from weaksound.listening.page_files import PageContext, SuspectFiles
from weaksound.study import labels
from weaksound.study.archive import archive_root, batches, surveyor
from weaksound.study.job import Job
from weaksound.study.plan import RunKey
from weaksound.study.searching import asking_model
from weaksound.study.settings import Study
from weaksound.study.step import step
from weaksound.study.steps import survey, tagging
from weaksound.study.steps.archive import manifest, stored_archive
from weaksound.study.steps.corpus import corpus_files
from weaksound.study.steps.search import learn, search_files
from weaksound.study.verdicts import audit_answers, digest_answers, page_names, sorted_verdicts


@step({"page": "reports/review.html", "table": "reports/questions.csv"}, threads=4)
def review(study: Study) -> Job:
    """Build the page on which suspects and hits are judged."""
    suspects, search = suspect_files(study), search_files(study)
    if not suspects and not search:
        raise InputError(
            f"corpora.{study.corpus}: this target needs a table of tags, or an archive that "
            "pretrained or mil surveys; give one"
        )
    arguments = {"suspects": suspects, "search": search, "questions": study.review.questions}
    job = _page_job(study, "weaksound.listening.review:review", arguments, sorted_verdicts(study))
    return replace(job, sources=labels.corpus_audio(study) if suspects else [])


@step({"page": "reports/presence.html", "table": "reports/presence_questions.csv"}, threads=4)
def presence_page(study: Study) -> Job:
    """Build the page on which site-days are settled."""
    arguments = {
        "model": survey.surveying_model(study),
        "open_questions": survey.tabulate_survey.files(study)["questions"],
        "taught": _taught(study),
        "questions": study.review.questions,
    }
    function = "weaksound.listening.presence_page:presence_page"
    job = _page_job(study, function, arguments, sorted_verdicts(study))
    return replace(job, sources=survey.stored_model(study))


@step(
    {"sample": "archive/audit/{batch}.json"},
    mem_mb=3000,
    minutes=survey.scoring_minutes,
    uses_gpu=survey.scores_on_gpu,
)
def draw_audit(study: Study, batch: int) -> Job:
    """Draw the audit's sample from a batch of shards, which it scores as `detect` does."""
    job = survey.scoring_job(study, batch, "weaksound.listening.audit.drawing:draw")
    for_audit = {
        "findings": survey.detect.file(study, batch),
        "copies": survey.find_copies.file(study),
        "seed": study.seed,
    }
    return replace(job, arguments=job.arguments | for_audit)


@step({"page": "reports/audit.html", "table": "reports/audit_questions.csv"}, threads=4)
def audit_page(study: Study) -> Job:
    """Build the page on which the sample is judged."""
    arguments = {
        "taught": _taught(study),
        "context": page_context(study),
        "questions": study.audit.questions,
    }
    job = _audit_job(study, "weaksound.listening.audit.page:audit_page", arguments)
    return replace(job, watched=job.watched | {"page": digest_of(read_parts())})


@step({"table": "reports/audit.csv", "thresholds": "reports/audit_thresholds.csv"})
def tabulate_audit(study: Study) -> Job:
    """Estimate each class's precision and recall."""
    arguments = {"decoding": study.survey.decoding, "precision": study.audit.precision}
    return _audit_job(study, "weaksound.listening.audit.tables:tabulate", arguments)


def _audit_job(study: Study, function: str, arguments: dict[str, Any]) -> Job:
    samples, answers = (
        [draw_audit.file(study, batch) for batch in batches(study)],
        audit_answers(study),
    )
    return Job(
        function,
        {"model": survey.surveying_model(study), "samples": samples} | arguments,
        sources=survey.stored_model(study),
        watched={"answers": digest_answers(answers.labels, answers.ledger)},
        options={"answers": answers, "archive": stored_archive(study)},
        along_with=stored_archive(study).receipts,
    )


def _page_job(study: Study, function: str, arguments: dict[str, Any], answers: Answers) -> Job:
    said = digest_answers(answers.labels, answers.ledger)
    return Job(
        function,
        arguments | {"context": page_context(study)},
        watched={"page": digest_of(read_parts()), "answers": said},
        options={"answers": answers},
    )


def _taught(study: Study) -> Path | None:
    model = surveyor(study)
    return None if model.stored_rows else Path(learn.files(study, RunKey(model.name))["taught"])


def suspect_files(study: Study) -> SuspectFiles | None:
    """Return what the questions on a tagged corpus come from, if there is one."""
    if not (study.entry.is_tagged and labels.learns_from_labels(study)):
        return None
    summary = tagging.aggregate_tagging.files(study)["summary"][0]
    return SuspectFiles(corpus_files(study), summary, tagging.fold_files(study))


def page_context(study: Study) -> PageContext:
    """Return what any page needs to know about the study."""
    has_archive = bool(study.entry.archive)
    return PageContext(
        study.corpus,
        study.title,
        archive_root(study) if has_archive else None,
        manifest.file(study) if has_archive else None,
        study.survey.calendar,
        page_names(study),
        takes_new_classes=bool(asking_model(study)) and not study.entry.classes,
        megabytes=study.review.megabytes,
    )
