"""What the served page can ask for. Each public method is one of its requests."""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, validate_call

from weaksound.core.errors import InputError
from weaksound.labels.edits import AnswerRow, Edit
from weaksound.labels.label import VERDICT_SECONDS
from weaksound.listening.moments import moment_of
from weaksound.listening.page.snippets import snippet_between
from weaksound.server.asking import open_questions
from weaksound.server.foreman import Foreman
from weaksound.server.tables import Tables
from weaksound.survey.calendar import Calendar

REQUESTS = ("view", "edit", "let_go", "sound", "answers", "found", "recordings")
MOST_SECONDS = 64
"""Of sound at once."""
_AHEAD, _ON_A_PAGE = 3, 24
_Table = Literal["verdicts", "audit"]
_Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Desk:
    """It keeps no state of any tab, and no answer."""

    def __init__(self, foreman: Foreman, tables: Tables, calendar: Calendar) -> None:
        self._foreman, self._tables, self._calendar = foreman, tables, calendar

    @validate_call
    def view(
        self,
        queue: Literal["search", "suspects", "presence", "audit"],
        label: str = "",
        skipped: frozenset[tuple[str, str, float]] = frozenset(),
    ) -> dict[str, Any]:
        """Return the next questions, of one class or of all, and the state of the study."""
        known = self._foreman.known
        if queue == "audit":
            self._foreman.note_audit()
        asked = open_questions(queue, known, self._tables)
        of_class = [q for q in (asked.questions if asked else []) if label in ("", q["class"])]
        fresh = [
            q for q in of_class if (q["recording_id"], q["class"], q["seconds"]) not in skipped
        ]
        return {
            "status": known.status,
            "problem": known.problem,
            "lessons": known.lessons,
            "isListed": bool(known.files),
            "isReady": asked is not None,
            "classes": self._tables.classes(known),
            "questions": fresh[:_AHEAD],
            "skipped": len(of_class) - len(fresh),
            "progress": [line._asdict() for line in asked.progress] if asked else [],
            "examples": known.examples,
            "undone": [
                {"table": table, "edit": edit.model_dump()}
                for table in self._tables.files
                for edit in self._tables.undone(table, known)
            ],
        }

    @validate_call
    def edit(self, table: _Table, edits: list[Edit]) -> dict[str, Any]:
        """Return only once the edits are on the disk."""
        self._tables.edit(table, edits, self._foreman.known)
        return {}

    def let_go(self) -> dict[str, Any]:
        """Stop offering to make again the edits that the tables have lost."""
        self._tables.let_go(self._foreman.known)
        return {}

    @validate_call
    def sound(self, recording: str, start: _Seconds, end: _Seconds) -> dict[str, Any]:
        """Return a stretch of one of the study's recordings, which only its id can name."""
        known = self._foreman.known
        if (audio := known.audio.get(recording) or known.example_audio.get(recording)) is None:
            raise InputError("The study has no such recording")
        if not 0 < end - start <= MOST_SECONDS:
            raise InputError(f"Ask for up to {MOST_SECONDS} s of sound")
        return snippet_between(audio, start, end)._asdict()

    @validate_call
    def answers(self, table: _Table, text: str = "", page: NonNegativeInt = 0) -> dict[str, Any]:
        """Return those that hold some text, the last first, with the moments that are here."""
        known = self._foreman.known
        index, rows = self._tables.index(known), self._tables.read(table, known).rows[::-1]
        rows = [row for row in rows if _holds(text, row.file, row.name, row.listener)]
        items = []
        for row in _page_of(rows, page):
            file = index.file_of(row)
            moment = file and moment_of(file, row.name, index.on(file, row).moment, self._calendar)
            items.append({"row": AnswerRow.of(row).model_dump(), "moment": moment})
        return {"items": items, "total": len(rows), "size": _ON_A_PAGE}

    @validate_call
    def found(
        self,
        label: str = "",
        site: str = "",
        day: str = "",
        least: float | None = None,
        page: NonNegativeInt = 0,
    ) -> dict[str, Any]:
        """Return the best moments that score `least`, or else their class's threshold."""
        known = self._foreman.known
        of_day = known.candidates.of_day if known.candidates else {}
        ranked = sorted(
            (-candidate.score, place.label, candidate.path, candidate.seconds)
            for place, candidates in of_day.items()
            if all(chosen in ("", it) for chosen, it in zip((label, site, day), place, strict=True))
            for candidate in candidates
            if candidate.score >= (known.thresholds.get(place.label, 1) if least is None else least)
        )
        verdicts, items = self._tables.read("verdicts", known), []
        for score, name, path, seconds in _page_of(ranked, page):
            assert known.candidates is not None
            file = known.candidates.files[path]
            rows = verdicts.near(file.recording, name, seconds, VERDICT_SECONDS)
            moment = moment_of(file, name, seconds, self._calendar) | {"score": -score}
            items.append(
                {"moment": moment, "row": AnswerRow.of(rows[-1]).model_dump() if rows else None}
            )
        return {
            "items": items,
            "total": len(ranked),
            "size": _ON_A_PAGE,
            "sites": sorted({place.site for place in of_day} - {""}),
            "days": sorted({place.day for place in of_day} - {""}),
        }

    @validate_call
    def recordings(self, text: str = "", page: NonNegativeInt = 0) -> dict[str, Any]:
        """Return the first moment of each recording whose name or site holds some text."""
        files = [file for file in self._foreman.known.files if _holds(text, file.path, file.site)]
        items = [
            {"moment": moment_of(file, "", 0, self._calendar)} for file in _page_of(files, page)
        ]
        return {"items": items, "total": len(files), "size": _ON_A_PAGE}


def _holds(text: str, *fields: str) -> bool:
    return text.casefold() in " ".join(fields).casefold()


def _page_of(items: list[Any], page: int) -> list[Any]:
    return items[page * _ON_A_PAGE :][:_ON_A_PAGE]
