"""Building the review page."""

import json
import logging
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd

from weaksound.core.storage import write_text
from weaksound.core.tables import read_table
from weaksound.corpus.catalogue import Corpus, locate
from weaksound.corpus.files import CorpusFiles
from weaksound.evaluation import questions as asking
from weaksound.evaluation.suspects import APART_SECONDS
from weaksound.jobs.job import digest_of
from weaksound.jobs.reports.fold_files import FoldFiles
from weaksound.jobs.reports.held_out import moments_of
from weaksound.reports.review.page import render
from weaksound.reports.review.snippets import snippets

logger = logging.getLogger(__name__)

_NO_TIMES = "None of the models gives times to listen to. Add mil or pretrained to models."
_ALL_JUDGED = "Every moment that the model could ask about has a verdict."


def review(
    corpus: CorpusFiles,
    summary: Path,
    folds: dict[str, list[FoldFiles]],
    verdicts: list[tuple[str, str, float, bool]],
    *,
    title: str,
    questions: int,
    megabytes: float,
    page: Path,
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
    asked, shown = _with_snippets(loaded, [queue, examples], threads)
    data: dict[str, Any] = {
        "title": title,
        # What the browser files answers under. It stays as recordings, tags and models change.
        "study": digest_of(str(corpus.description.resolve())),
        "apart": APART_SECONDS,
        "whyEmpty": _ALL_JUDGED if len(moments) or verdicts else _NO_TIMES,
        "verdicts": [
            dict(zip(("filename", "class", "seconds", "present"), row, strict=True))
            for row in verdicts
        ],
        "questions": [],
        "examples": [],
    }
    room, unshown = (
        megabytes * 1e6 - len(render(data).encode()),
        {own["class"]: own for own in shown},
    )
    for question in asked:
        example = [unshown.pop(question["class"])] if question["class"] in unshown else []
        if (room := room - len(json.dumps([question, example]))) < 0:
            logger.warning("review.megabytes leaves room for %d questions", len(data["questions"]))
            break
        data["questions"].append(question)
        data["examples"] += example
    write_text(page, render(data))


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
    settled = corpus.verdicts.rename(columns={"onset": "seconds"})
    queue = asking.questions(moments.drop(given["index"][is_given].unique()), settled, count)
    return queue, examples[examples.index.isin(queue["class"])].reset_index()


def _with_snippets(
    corpus: Corpus, tables: list[pd.DataFrame], threads: int
) -> list[list[dict[str, Any]]]:
    """Return each table's rows with their sound and picture. Each recording is decoded once."""
    rows = [table.rename(columns={"path": "filename"}).to_dict("records") for table in tables]
    wanted = defaultdict(list)
    for row in (row for own in rows for row in own):
        wanted[row["filename"]].append(row)
    recordings = corpus.recordings[corpus.recordings["path"].isin(list(wanted))]

    def add(file: Path, audio: Any) -> None:
        own = wanted[audio.path]
        found = snippets(file, audio.sample_rate, audio.seconds, [row["seconds"] for row in own])
        for row, snippet in zip(own, found, strict=True):
            row.update(snippet._asdict())

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(add, locate(corpus.root, recordings), recordings.itertuples()))
    return rows
