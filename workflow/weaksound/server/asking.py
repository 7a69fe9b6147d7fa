"""The next questions of a queue, given the tables as they are now."""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from weaksound.labels.label import Label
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
    for answer in _given_in(queue, table.placed, known):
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


def _given_in(queue: str, answers: list[Label], known: Known) -> list[Label]:
    """Return those that show how far a queue has come. Several queues share a table."""
    if queue == "audit":
        # The yes that "another class" adds to a no is on no moment of its class's sample.
        later = [answer for last, answer in pairwise(answers) if not _names_another(last, answer)]
        return answers[:1] + later
    suspected = {moment["class"].casefold() for moment in known.suspects or ()}

    def is_suspect(answer: Label) -> bool:
        return answer.recording in known.tagged and answer.name.casefold() in suspected

    return [answer for answer in answers if is_suspect(answer) == (queue == "suspects")]


def _names_another(no: Label, yes: Label) -> bool:
    is_one_moment = (no.recording, no.moment) == (yes.recording, yes.moment)
    return is_one_moment and not no.present and bool(yes.present) and no.name != yes.name


def _of_presence(known: Known, tables: Tables) -> Open | None:
    if known.candidates is None:
        return None
    verdicts, audit = (tables.read(name, known).placed for name in ("verdicts", "audit"))
    classes = list(known.thresholds)
    judged = judged_by_recording(verdicts, audit, classes, known.original_ids)
    presence = Presence(known.candidates, judged)
    asked = [q for q in presence.questions(verdicts[-ANSWERS_BETWEEN:]) if q.day.label in classes]
    questions = [
        moment_of(file, day.label, seconds, known.candidates.calendar)
        | {"reason": reason_for(score)}
        for day, file, seconds, score in asked
    ]
    return Open(questions, progress.of_presence(classes, presence, asked))
