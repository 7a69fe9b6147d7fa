"""The next questions of a queue, given the tables as they are now."""

from collections import Counter, defaultdict
from typing import NamedTuple

from weaksound.listening.moments import Moment, moment_of
from weaksound.listening.presence_page import reason_for
from weaksound.listening.queues import QUEUES
from weaksound.server import progress
from weaksound.server.known import Known
from weaksound.server.tables import Tables
from weaksound.survey.heard import judged_by_recording
from weaksound.survey.presence import ANSWERS_BETWEEN, Presence


class Open(NamedTuple):
    """A queue's questions in order, and a line for each class."""

    questions: list[Moment]
    progress: list[progress.Progress]


def open_questions(queue: str, known: Known, tables: Tables) -> Open | None:
    """Return None while the learner has yet to make that queue."""
    if queue == "presence":
        return _of_presence(known, tables)
    if (moments := getattr(known, queue)) is None:
        return None
    table, reach = tables.read(QUEUES[queue].table, known), QUEUES[queue].apart_seconds
    questions = [
        moment
        for moment in moments
        if not table.near(moment["recording_id"], moment["class"], moment["seconds"], reach)
    ]
    answers, left = defaultdict(list), Counter(moment["class"] for moment in questions)
    for answer in table.rows:
        answers[answer.name.casefold()].append(answer)
    lines = []
    for label in known.thresholds:
        given = answers[label.casefold()]
        if queue == "search":
            lines.append(progress.of_search(label, given, known))
        elif queue == "suspects":
            lines.append(progress.of_suspects(label, given, left[label]))
        else:
            lines.append(progress.of_audit(label, given, left[label]))
    return Open(questions, lines)


def _of_presence(known: Known, tables: Tables) -> Open | None:
    if known.candidates is None:
        return None
    verdicts, audit = (tables.read(name, known).placed for name in ("verdicts", "audit"))
    classes = list(known.thresholds)
    presence = Presence(known.candidates, judged_by_recording(verdicts, audit, classes))
    asked = [q for q in presence.questions(verdicts[-ANSWERS_BETWEEN:]) if q.day.label in classes]
    questions = [
        moment_of(file, day.label, seconds, known.candidates.calendar)
        | {"reason": reason_for(score)}
        for day, file, seconds, score in asked
    ]
    return Open(questions, progress.of_presence(classes, presence, asked))
