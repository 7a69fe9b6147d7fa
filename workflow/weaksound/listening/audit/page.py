"""The page on which an audit's sample is judged."""

from pathlib import Path

import pandas as pd

from weaksound.labels.answers import Answers
from weaksound.labels.label import Label
from weaksound.listening.audit.moments import SHARES
from weaksound.listening.audit.placing import placed
from weaksound.listening.audit.sample import Sample
from weaksound.listening.hit_questions import examples_of
from weaksound.listening.page_files import AnswerFile
from weaksound.listening.question_page import write_question_page
from weaksound.listening.questions import PLACE, Questions, merged
from weaksound.models.stored import read_decoder
from weaksound.store.folder import StoredFolder

_REASON = "This moment was drawn at random, to measure the model."
_WHY_EMPTY = "Every moment that the audit can draw has an answer."


def audit_page(
    model: str | Path,
    samples: list[Path],
    taught: Path | None,
    names: dict[str, str],
    file: AnswerFile,
    *,
    archive: StoredFolder,
    answers: Answers,
    title: str,
    questions: int,
    megabytes: float,
    page: Path,
    table: Path,
    threads: int = 1,
) -> None:
    """Write the page and its questions. It shows no scores, which would sway a listener."""
    classes = read_decoder(Path(model)).classes
    sample = Sample.load(samples, len(classes))
    queue = open_questions(sample, placed(answers, archive)[0], classes).head(questions)
    queue = queue.assign(
        audio=[Path(archive.root, path) for path in queue["path"]],
        path=[names.get(path, path) for path in queue["path"]],
        reason=_REASON,
    )[[*PLACE, "class", "seconds", "reason"]]
    write_question_page(
        page,
        table,
        merged(
            [Questions(queue, examples_of(taught), " ".join(sample.tokens), classes)], questions
        ),
        file,
        answers,
        title=f"Audit: {title}",
        why_empty=_WHY_EMPTY,
        apart_seconds=0,
        megabytes=megabytes,
        threads=threads,
    )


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
