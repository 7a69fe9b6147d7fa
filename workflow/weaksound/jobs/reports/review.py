"""Choosing what the review page asks about a tagged corpus."""

from pathlib import Path
from typing import Any

import pandas as pd

from weaksound.core.tables import read_table, write_table
from weaksound.corpus.catalogue import Corpus, locate
from weaksound.corpus.files import CorpusFiles
from weaksound.evaluation import questions as asking
from weaksound.evaluation.suspects import APART_SECONDS
from weaksound.jobs.job import digest_of
from weaksound.jobs.reports.fold_files import FoldFiles
from weaksound.jobs.reports.held_out import moments_of
from weaksound.jobs.reports.question_page import AnswerFile, write_question_page

_NO_TIMES = "None of the models gives times to listen to. Add mil or pretrained to models."
_ALL_JUDGED = "Every moment that the model could ask about has a verdict."


def review(
    corpus: CorpusFiles,
    summary: Path,
    folds: dict[str, list[FoldFiles]],
    verdicts: list[dict[str, Any]],
    *,
    verdicts_file: str | None,
    title: str,
    questions: int,
    megabytes: float,
    page: Path,
    table: Path,
    threads: int = 1,
) -> None:
    """Ask about the moments of the most precise model that gives times.

    All of the user's `verdicts` go into the page, also those that the corpus does not use.
    """
    loaded = Corpus.load(corpus)
    ranked = read_table(summary).sort_values("clip_map", ascending=False, kind="stable")["model"]
    for model in ranked:
        if len(moments := moments_of(loaded, folds[model])):
            break
    queue, examples = plan_review(loaded, moments, questions)
    reasons = {True: "The recording has this tag.", False: "The recording lacks this tag."}
    answers = AnswerFile(
        name="verdicts.csv",
        corpus=loaded.name,
        setting="verdicts",
        path=verdicts_file,
        rows=verdicts,
        former_key=digest_of(str(corpus.description.resolve())),
    )
    asked = write_question_page(
        page,
        queue.assign(reason=queue["tagged"].map(reasons)),
        examples,
        loaded.recordings.assign(file=locate(loaded.root, loaded.recordings)),
        answers,
        title=f"Review: {title}",
        classes=loaded.classes,
        why_empty=_ALL_JUDGED if len(moments) or verdicts else _NO_TIMES,
        apart_seconds=APART_SECONDS,
        megabytes=megabytes,
        threads=threads,
    )
    write_table(table, asked[["path", "class", "seconds"]])


def plan_review(
    corpus: Corpus, moments: pd.DataFrame, count: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the questions, and an example of each class that they ask about."""
    recordings, known = corpus.recordings, corpus.annotations
    # A user's exemplar is as good as a given time.
    middles = known["path"].map(recordings[recordings["exemplar"]].set_index("path")["seconds"] / 2)
    known = known.assign(
        onset=known["onset"].fillna(middles), offset=known["offset"].fillna(middles)
    )
    examples = asking.examples(moments, known.sort_values("reviewed", kind="stable"))
    given = moments.reset_index().merge(known[~known["reviewed"]], on=["path", "class"])
    is_given = given["seconds"].between(
        given["onset"] - APART_SECONDS, given["offset"] + APART_SECONDS
    )
    queue = asking.questions(
        moments.drop(given["index"][is_given].unique()), corpus.verdicts, count
    )
    return queue, examples[examples.index.isin(queue["class"])].reset_index()
