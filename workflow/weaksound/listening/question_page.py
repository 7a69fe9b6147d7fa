"""Building a page that asks a listener about any table of moments."""

import json
import logging
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd

from weaksound.core.contents import digest_of
from weaksound.core.storage import write_text
from weaksound.core.tables import write_table
from weaksound.labels.facts import VERDICT_SECONDS
from weaksound.listening.page.rendering import render
from weaksound.listening.page.snippets import snippets
from weaksound.listening.page_files import AnswerFile
from weaksound.listening.questions import Questions

logger = logging.getLogger(__name__)

_DIGEST_LENGTH = 10
"""Enough of a recording's digest to tell it from any other that a browser will meet."""


def write_question_page(
    page: Path,
    table: Path,
    questions: Questions,
    answers: AnswerFile,
    *,
    title: str,
    why_empty: str,
    apart_seconds: float,
    megabytes: float,
    former_key: str | None = None,
    threads: int = 1,
) -> None:
    """Write the page, and list in `table` the first questions: as many as it had room for.

    An answer settles its class's questions within `apart_seconds` of it. `former_key` is what pages
    of the first release filed their answers under, in the browser.
    """
    queue, examples, recordings, classes, _ = questions
    asked, shown = _with_snippets(recordings, [queue, examples], threads)
    data: dict[str, Any] = {
        "title": title,
        "classes": classes,
        "whyEmpty": why_empty,
        "apart": apart_seconds,
        "margin": VERDICT_SECONDS,
        "file": {
            "name": f"{answers.setting}.csv",
            "setting": f"corpora.{answers.corpus}.{answers.setting}",
            "path": answers.path,
            "digest": digest_of(answers.rows),
        },
        "verdicts": answers.rows,
        # By these a browser finds the answers of earlier builds, and tells which is the newest.
        "recordings": " ".join(recordings["digest"].str[:_DIGEST_LENGTH]),
        "built": time.time(),
        "formerKey": former_key,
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
    write_table(table, queue[["path", "class", "seconds"]].head(len(data["questions"])))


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
        found = snippets(Path(audio.file), audio.seconds, times)
        for row, snippet in zip(own, found, strict=True):
            row.update(snippet._asdict(), recording=audio.digest[:_DIGEST_LENGTH])

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(add, recordings[recordings["path"].isin(list(wanted))].itertuples()))
    return rows
