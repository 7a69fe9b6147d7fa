"""The offline page that settles presence."""

import json
from pathlib import Path

import pandas as pd

from weaksound.detector.search.lesson import read_taught
from weaksound.labels.answers import Answers
from weaksound.listening.hit_questions import examples_of
from weaksound.listening.page_files import PageContext
from weaksound.listening.question_page import write_question_page
from weaksound.listening.questions import PLACE, Questions, merged
from weaksound.listening.queues import QUEUES
from weaksound.models.stored import read_decoder


def reason_for(score: float | None) -> str:
    """Say why a moment is asked about, and not what was said of it before."""
    if score is None:
        return "A record may rest on this sound, so it is heard once more."
    return "This is the likeliest moment left of its day at this site."


def presence_page(
    model: str | Path,
    open_questions: Path,
    taught: Path | None,
    context: PageContext,
    questions: int,
    *,
    answers: Answers,
    page: Path,
    table: Path,
    threads: int = 1,
) -> None:
    """Write the page and its questions: the first of those that the survey has left open."""
    rows = []
    for (label, *_), file, seconds, score in json.loads(open_questions.read_bytes())[:questions]:
        path, recording, length, *_ = file
        place = context.names.get(path, path), Path(str(context.archive), path), length, recording
        rows.append((*place, label, seconds, reason_for(score)))
    queue = pd.DataFrame(rows, columns=[*PLACE, "class", "seconds", "reason"])
    examples = examples_of(read_taught(taught) if taught else [])
    asked = merged([Questions(queue, examples, read_decoder(Path(model)).classes)], questions)
    write_question_page(page, table, asked, QUEUES["presence"], context, answers, threads)
