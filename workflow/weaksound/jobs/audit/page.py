"""The page on which an audit's sample is judged."""

import os
from pathlib import Path

import pandas as pd

from weaksound.evaluation.audit_sample import SHARES
from weaksound.jobs.audit.sample import Sample
from weaksound.jobs.reports.page_files import AnswerFile
from weaksound.jobs.reports.question_page import write_question_page
from weaksound.jobs.reports.questions import Questions, merged, recording_table
from weaksound.jobs.search.answers import Answer
from weaksound.jobs.search.questions import examples_of
from weaksound.models.stored import read_decoder

_REASON = "This moment was drawn at random, to measure the model."
_WHY_EMPTY = "Every moment that the audit can draw has an answer."


def audit_page(
    model: str | Path,
    samples: list[Path],
    known: Path | None,
    root: str,
    names: dict[str, str],
    file: AnswerFile,
    *,
    answers: list[Answer],
    title: str,
    questions: int,
    megabytes: float,
    page: Path,
    table: Path,
    threads: int = 1,
) -> None:
    """Ask about the first moments of each stratum that have no answer yet.

    The page shows no scores, which would sway a listener. Classes and strata take turns, so the
    audit holds wherever the listener stops.
    """
    classes = read_decoder(Path(model)).classes
    sample = Sample.load(samples, len(classes))
    moments = sample.answered(answers, classes)
    ranks = moments.groupby(["column", "stratum"]).cumcount()
    within_class = (ranks + 0.5) / SHARES[moments["stratum"]]
    moments["turn"] = within_class.groupby(moments["column"]).rank(method="first")
    open_moments = moments[moments["answer"].isna()].sort_values(["turn", "column"])
    queue = pd.DataFrame(
        {
            "path": open_moments["path"].map(lambda path: names.get(path, path)),
            "class": [classes[column] for column in open_moments["column"]],
            "seconds": open_moments["seconds"],
            "reason": _REASON,
        }
    )
    recordings = recording_table(
        (names.get(path, path), os.path.join(root, path), *rest)
        for path, *rest in sample.recordings
    )
    examples, recordings = examples_of(known, recordings)
    write_question_page(
        page,
        table,
        merged([Questions(queue, examples, recordings, classes)], questions),
        file,
        title=f"Audit: {title}",
        why_empty=_WHY_EMPTY,
        apart_seconds=0,
        megabytes=megabytes,
        threads=threads,
    )
