"""The page on which an audit's sample is judged."""

from pathlib import Path

import pandas as pd

from weaksound.detector.search.lesson import read_taught
from weaksound.labels.answers import Answers
from weaksound.labels.label import Label
from weaksound.listening.audit.moments import SHARES
from weaksound.listening.audit.sample import Sample
from weaksound.listening.hit_questions import examples_of
from weaksound.listening.page_files import PageContext
from weaksound.listening.question_page import write_question_page
from weaksound.listening.questions import PLACE, Questions, merged
from weaksound.listening.queues import QUEUES
from weaksound.models.stored import read_decoder
from weaksound.store.folder import StoredFolder
from weaksound.survey.placing import placed

_REASON = "This moment was drawn at random."


def audit_page(
    model: str | Path,
    samples: list[Path],
    taught: Path | None,
    context: PageContext,
    questions: int,
    *,
    archive: StoredFolder,
    answers: Answers,
    page: Path,
    table: Path,
    threads: int = 1,
) -> None:
    """Write the page and its questions."""
    classes = read_decoder(Path(model)).classes
    queue = audit_queue(samples, classes, context, archive, answers)
    examples = examples_of(read_taught(taught) if taught else [])
    asked = merged([Questions(queue, examples, classes)], questions)
    write_question_page(page, table, asked, QUEUES["audit"], context, answers, threads)


def audit_queue(
    samples: list[Path],
    classes: list[str],
    context: PageContext,
    archive: StoredFolder,
    answers: Answers,
) -> pd.DataFrame:
    """Return the open questions. They have no scores, which would sway a listener."""
    sample = Sample.load(samples, len(classes))
    queue = open_questions(sample, placed(answers, archive)[0], classes)
    return queue.assign(
        audio=[Path(archive.root, path) for path in queue["path"]],
        path=[context.names.get(path, path) for path in queue["path"]],
        reason=_REASON,
    )[[*PLACE, "class", "seconds", "reason"]]


def open_questions(sample: Sample, answers: list[Label], classes: list[str]) -> pd.DataFrame:
    """Return the moments that have no answer yet, in order.

    Classes and strata take turns, so the audit holds wherever the listener stops.
    """
    moments = sample.answered(answers, classes)
    ranks = moments.groupby(["column", "stratum"]).cumcount()
    within_class = (ranks + 0.5) / SHARES[moments["stratum"]]
    moments["turn"] = within_class.groupby(moments["column"]).rank(method="first")
    moments["class"] = [classes[column] for column in moments["column"]]
    return moments[moments["answer"].isna()].sort_values(["turn", "column"])
