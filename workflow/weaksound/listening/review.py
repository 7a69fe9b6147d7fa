"""The review page: a tagged corpus's suspects, and a search's hits."""

from pathlib import Path

from weaksound.core.contents import digest_of
from weaksound.detector.search.files import SearchFiles
from weaksound.labels.answers import Answers
from weaksound.listening.hit_questions import search_questions
from weaksound.listening.page_files import AnswerFile, SuspectFiles
from weaksound.listening.question_page import write_question_page
from weaksound.listening.questions import merged
from weaksound.listening.suspect_questions import suspect_questions
from weaksound.tagging.suspects import APART_SECONDS

_NO_TIMES = "None of the models gives times to listen to. Add mil or pretrained to models."
_ALL_JUDGED = "Every moment that the model could ask about has a verdict."


def review(
    suspects: SuspectFiles | None,
    search: SearchFiles | None,
    file: AnswerFile,
    *,
    answers: Answers,
    title: str,
    questions: int,
    megabytes: float,
    page: Path,
    table: Path,
    threads: int = 1,
) -> None:
    """Write the page and its questions.

    All of the user's verdicts go into the page, also those that no model uses.
    """
    parts, has_times, former_key = [], False, None
    if suspects:
        about_suspects, has_times = suspect_questions(suspects, questions)
        parts, former_key = [about_suspects], digest_of(str(suspects.corpus.description.resolve()))
    if search:
        parts += search_questions(search, questions)
    write_question_page(
        page,
        table,
        merged(parts, questions),
        file,
        answers,
        title=f"Review: {title}",
        why_empty=_ALL_JUDGED if has_times or search or file.rows else _NO_TIMES,
        apart_seconds=APART_SECONDS,
        megabytes=megabytes,
        former_key=former_key,
        threads=threads,
    )
