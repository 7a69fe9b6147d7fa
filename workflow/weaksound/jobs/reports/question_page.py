"""Building a page that asks a listener about any table of candidates."""

import json
import logging
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from weaksound.core.storage import write_text
from weaksound.corpus.tables.facts import VERDICT_SECONDS
from weaksound.jobs.job import digest_of
from weaksound.reports.review.page import render
from weaksound.reports.review.snippets import snippets

logger = logging.getLogger(__name__)

_DIGEST_LENGTH = 10
"""Enough of a recording's digest to tell it from any other that a browser will meet."""


@dataclass(frozen=True)
class AnswerFile:
    """The table that a page adds its answers to."""

    name: str
    """What the download is called."""
    corpus: str
    setting: str
    """The key in the corpus's entry that names the file."""
    path: str | None
    """That key's value, if it has one."""
    rows: list[dict[str, Any]]
    """What the file holds now, as `read_whole_rows` gives it."""
    former_key: str | None = None
    """What pages of the first release filed their answers under, in the browser."""


def write_question_page(
    page: Path,
    candidates: pd.DataFrame,
    examples: pd.DataFrame,
    recordings: pd.DataFrame,
    answers: AnswerFile,
    *,
    title: str,
    classes: list[str],
    why_empty: str,
    apart_seconds: float,
    megabytes: float,
    threads: int = 1,
) -> pd.DataFrame:
    """Write the page, and return the first `candidates`: as many as it had room for.

    `candidates` has path, class and seconds, and may have a score and a sentence of reason.
    `examples` has path, class, seconds and confirmed. `recordings` has path, file, sample_rate,
    seconds and digest. An answer settles the questions within `apart_seconds` of it.
    """
    asked, shown = _with_snippets(recordings, [candidates, examples], threads)
    data: dict[str, Any] = {
        "title": title,
        "classes": classes,
        "whyEmpty": why_empty,
        "apart": apart_seconds,
        "margin": VERDICT_SECONDS,
        "file": {
            "name": answers.name,
            "setting": f"corpora.{answers.corpus}.{answers.setting}",
            "path": answers.path,
            "digest": digest_of(answers.rows),
        },
        "verdicts": answers.rows,
        # By these a browser finds the answers of earlier builds, and tells which is the newest.
        "recordings": " ".join(recordings["digest"].str[:_DIGEST_LENGTH]),
        "built": time.time(),
        "formerKey": answers.former_key,
        "questions": [],
        "examples": [],
    }
    room = megabytes * 1e6 - len(render(data).encode())
    unshown = {example["class"]: example for example in shown}
    for question in asked:
        example = [unshown.pop(question["class"])] if question["class"] in unshown else []
        if (room := room - len(json.dumps([question, example]))) < 0:
            logger.warning("review.megabytes leaves room for %d questions", len(data["questions"]))
            break
        data["questions"].append(question)
        data["examples"] += example
    write_text(page, render(data))
    return candidates.head(len(data["questions"]))


def _with_snippets(
    recordings: pd.DataFrame, tables: list[pd.DataFrame], threads: int
) -> list[list[dict[str, Any]]]:
    """Return each table's rows with their sound and picture. Each recording is decoded once."""
    rows = [table.rename(columns={"path": "filename"}).to_dict("records") for table in tables]
    wanted = defaultdict(list)
    for row in (row for own in rows for row in own):
        wanted[row["filename"]].append(row)

    def add(audio: Any) -> None:
        own = wanted[audio.path]
        times = [row["seconds"] for row in own]
        found = snippets(audio.file, audio.sample_rate, audio.seconds, times)
        for row, snippet in zip(own, found, strict=True):
            row.update(snippet._asdict(), recording=audio.digest[:_DIGEST_LENGTH])

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(add, recordings[recordings["path"].isin(list(wanted))].itertuples()))
    return rows
