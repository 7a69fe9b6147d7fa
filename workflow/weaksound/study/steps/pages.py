"""The pages that ask a listener, and the audit's figures."""

from dataclasses import replace
from typing import Any

from weaksound.core.contents import digest_of
from weaksound.core.errors import InputError
from weaksound.listening.page.rendering import read_parts
from weaksound.listening.page_files import AnswerFile, SuspectFiles
from weaksound.study import labels
from weaksound.study.archive import batches, surveyor
from weaksound.study.job import Job
from weaksound.study.plan import RunKey
from weaksound.study.settings import Study
from weaksound.study.step import step
from weaksound.study.steps import survey, tagging
from weaksound.study.steps.archive import stored_archive
from weaksound.study.steps.corpus import corpus_files
from weaksound.study.steps.search import learn, search_files
from weaksound.study.verdicts import audit_answers, digest_answers, page_names, sorted_verdicts


@step({"page": "reports/review.html", "table": "reports/questions.csv"}, threads=4)
def review(study: Study) -> Job:
    """Build the page on which suspects and hits are judged."""
    suspects, search = None, search_files(study)
    if study.entry.is_tagged and labels.learns_from_labels(study):
        summary = tagging.aggregate_tagging.files(study)["summary"][0]
        suspects = SuspectFiles(corpus_files(study), summary, tagging.fold_files(study))
    if not suspects and not search:
        raise InputError(
            f"corpora.{study.corpus}: this target needs a table of tags, or an archive that "
            "pretrained or mil surveys; give one"
        )
    arguments = {"suspects": suspects, "search": search, "file": _answer_file(study, "verdicts")}
    return Job(
        "weaksound.listening.review:review",
        arguments | {"title": study.title, **study.review.model_dump()},
        sources=labels.corpus_audio(study) if suspects else [],
        watched={"page": digest_of(read_parts())},
        options={"answers": sorted_verdicts(study)},
    )


@step(
    {"sample": "archive/audit/{batch}.json"},
    mem_mb=3000,
    minutes=survey.scoring_minutes,
    uses_gpu=survey.scores_on_gpu,
)
def draw_audit(study: Study, batch: int) -> Job:
    """Draw the audit's sample from a batch of shards, which it scores as `detect` does."""
    job = survey.scoring_job(study, batch, "weaksound.listening.audit.drawing:draw")
    for_audit = {"findings": survey.detect.file(study, batch), "seed": study.seed}
    return replace(job, arguments=job.arguments | for_audit)


@step({"page": "reports/audit.html", "table": "reports/audit_questions.csv"}, threads=4)
def audit_page(study: Study) -> Job:
    """Build the page on which the sample is judged."""
    model = surveyor(study)
    arguments = {
        "taught": None if model.stored_rows else learn.files(study, RunKey(model.name))["taught"],
        "names": page_names(study),
        "file": _answer_file(study, "audit"),
        "title": study.title,
        "questions": study.audit.questions,
        "megabytes": study.review.megabytes,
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


def _answer_file(study: Study, setting: str) -> AnswerFile:
    rows = labels.answer_table(study, setting)
    return AnswerFile(study.corpus, setting, getattr(study.entry, setting), rows)
