"""The review page: a tagged corpus's suspects, and a search's hits."""

from pathlib import Path

from weaksound.detector.search.files import SearchFiles
from weaksound.detector.search.lesson import read_taught
from weaksound.labels.answers import Answers
from weaksound.listening.hit_questions import search_questions
from weaksound.listening.hits import read_hits
from weaksound.listening.page_files import PageContext, SuspectFiles
from weaksound.listening.question_page import write_question_page
from weaksound.listening.questions import merged
from weaksound.listening.queues import QUEUES
from weaksound.listening.suspect_questions import suspect_questions
from weaksound.models.stored import read_decoder


def review(
    suspects: SuspectFiles | None,
    search: SearchFiles | None,
    context: PageContext,
    questions: int,
    *,
    answers: Answers,
    page: Path,
    table: Path,
    threads: int = 1,
) -> None:
    """Write the page and its questions."""
    parts = [suspect_questions(suspects, questions)] if suspects else []
    if search:
        classes = read_decoder(search.model).classes
        hits, taught = read_hits(search.hits, len(classes), questions), read_taught(search.taught)
        parts += search_questions(hits, taught, classes, context.names, questions)
    queue = QUEUES["search" if search else "suspects"]._replace(title="Review")
    write_question_page(page, table, merged(parts, questions), queue, context, answers, threads)
