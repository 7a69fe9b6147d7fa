"""Building an offline page that asks a listener about any table of moments."""

import json
import logging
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
from weaksound.listening.moments import Moment, Whereabouts
from weaksound.listening.page.rendering import render
from weaksound.listening.page.snippets import snippets_around
from weaksound.listening.page_files import PageContext
from weaksound.listening.questions import Questions
from weaksound.listening.queues import Queue

logger = logging.getLogger(__name__)


def write_question_page(
    page: Path,
    table: Path,
    questions: Questions,
    queue: Queue,
    context: PageContext,
    answers: Answers,
    threads: int = 1,
) -> None:
    """Write the page, and list in `table` the first questions: as many as it had room for."""
    questions = questions._replace(queue=_apart_from_answers(questions.queue, answers))
    whereabouts = Whereabouts(context)
    asked, shown = (
        _with_snippets(whereabouts.moments(rows), list(rows["audio"]), threads)
        for rows in (questions.queue, questions.examples)
    )
    data: dict[str, Any] = {
        "title": f"{queue.title}: {context.title}",
        "corpus": context.corpus,
        "queue": queue._asdict(),
        "classes": questions.classes,
        "takesNewClasses": context.takes_new_classes and queue.table == "verdicts",
        "margin": VERDICT_SECONDS,
        # A browser keeps the page's answers under this.
        "id": digest_of([context.corpus, queue.title, _places(questions.queue)]),
        "questions": [],
        "examples": [],
    }
    room = context.megabytes * 1e6 - len(render(data).encode())
    unshown = {example["class"]: example for example in shown}
    for question in asked:
        example = [unshown.pop(question["class"])] if question["class"] in unshown else []
        if (room := room - len(json.dumps([question, example]))) < 0:
            logger.warning("review.megabytes leaves room for %d questions", len(data["questions"]))
            break
        data["questions"].append(question)
        data["examples"] += example
    listed = questions.queue.head(len(data["questions"]))
    answers.ledger.note_questions(listed[["path", "seconds", "recording"]].to_numpy().tolist())
    write_text(page, render(data))
    write_table(table, listed[["path", "class", "seconds"]])


def _apart_from_answers(queue: pd.DataFrame, answers: Answers) -> pd.DataFrame:
    """Move each question aside from an answer on other audio that once had its file's name."""
    # Jobs before this one may have learned more ids than planning knew.
    bound = answers.ledger.bound(answers.labels)
    answered = {(label.file, label.moment): label.recording for label in bound}
    moved = []
    for path, seconds, recording in queue[["path", "seconds", "recording"]].to_numpy():
        while answered.get((tidy(path), seconds)) not in (None, "", recording):
            seconds = round(seconds + 0.01, 2)
        moved.append(seconds)
    return queue.assign(seconds=moved)


def _places(queue: pd.DataFrame) -> list[str]:
    return [str(place) for place in queue[["recording", "class", "seconds"]].to_numpy().tolist()]


def _with_snippets(moments: list[Moment], audio: list[Any], threads: int) -> list[Moment]:
    """Give each moment its sound. Each file is decoded once."""
    of_audio = defaultdict(list)
    for number, sound in enumerate(audio):
        of_audio[sound if isinstance(sound, Path) else number].append(number)

    def add(numbers: list[int]) -> None:
        times, length = [moments[n]["seconds"] for n in numbers], moments[numbers[0]]["length"]
        snippets = snippets_around(audio[numbers[0]], length, times)
        for number, snippet in zip(numbers, snippets, strict=True):
            moments[number]["snippet"] = snippet._asdict()

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(add, of_audio.values()))
    return moments
