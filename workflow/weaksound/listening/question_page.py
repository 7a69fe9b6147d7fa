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
from weaksound.labels.answers import Answers
from weaksound.labels.label import VERDICT_SECONDS
from weaksound.labels.sheet import tidy
from weaksound.labels.verdicts import ID_COLUMN
from weaksound.listening.page.rendering import render
from weaksound.listening.page.snippets import snippets
from weaksound.listening.page_files import AnswerFile
from weaksound.listening.questions import Questions

logger = logging.getLogger(__name__)


def write_question_page(
    page: Path,
    table: Path,
    questions: Questions,
    file: AnswerFile,
    answers: Answers,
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
    queue, examples, tokens, classes, _ = questions
    # Jobs before this one may have learned more ids than planning knew.
    answered = {
        (label.file, label.moment): label.recording
        for label in answers.ledger.bound(answers.labels)
    }
    moments = queue[["path", "seconds", "recording"]].to_numpy()
    queue = queue.assign(seconds=[_free_moment(answered, *moment) for moment in moments])
    asked, shown = _with_snippets(queue, threads), _with_snippets(examples, threads)
    data: dict[str, Any] = {
        "title": title,
        "classes": classes,
        "whyEmpty": why_empty,
        "apart": apart_seconds,
        "margin": VERDICT_SECONDS,
        "file": {
            "name": f"{file.setting}.csv",
            "setting": f"corpora.{file.corpus}.{file.setting}",
            "path": file.path,
            "digest": digest_of(file.rows),
        },
        "verdicts": _with_ids(file.rows, answered),
        # By these a browser finds the answers of earlier builds, and tells which is the newest.
        "recordings": tokens.strip(),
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
    queue = queue.head(len(data["questions"]))
    answers.ledger.note_questions(queue[["path", "seconds", "recording"]].to_numpy().tolist())
    write_text(page, render(data))
    write_table(table, queue[["path", "class", "seconds"]])


def _free_moment(
    answered: dict[tuple[str, float], str], path: str, seconds: float, recording: str
) -> float:
    """Move a question aside from an answer on other audio that once had its file's name."""
    while answered.get((tidy(path), seconds)) not in (None, "", recording):
        seconds = round(seconds + 0.01, 2)
    return seconds


def _with_ids(
    rows: list[dict[str, Any]], answered: dict[tuple[str, float], str]
) -> list[dict[str, Any]]:
    """Return a table's rows, each with its recording's id where that is known."""
    with_ids = []
    for row in rows:
        known = answered.get((row["filename"], row["seconds"]))
        is_new = known and not row["others"].get(ID_COLUMN)
        with_ids.append(row | {"others": row["others"] | {ID_COLUMN: known}} if is_new else row)
    return with_ids


def _with_snippets(moments: pd.DataFrame, threads: int) -> list[dict[str, Any]]:
    """Return the rows as the page has them, with sound and picture. Each file is decoded once."""
    names = {"path": "filename", "recording": "recordingId", "token": "recording"}
    rows = moments.rename(columns=names).to_dict("records")
    of_audio = defaultdict(list)
    for number, row in enumerate(rows):
        of_audio[row["audio"] if isinstance(row["audio"], Path) else number].append(row)

    def add(group: list[dict[str, Any]]) -> None:
        times = [row["seconds"] for row in group]
        found = snippets(group[0]["audio"], group[0]["length"], times)
        for row, snippet in zip(group, found, strict=True):
            del row["audio"]
            row.update(snippet._asdict())

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(add, of_audio.values()))
    return list(rows)
