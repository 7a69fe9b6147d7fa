"""Remembering which recording a row of answers is about, whatever becomes of its file.

A row may say so itself, by its id. One that has only a name is about the recording that had that
name when the question was asked, or else when the row was first read.
"""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from weaksound.core.storage import write_text
from weaksound.labels.label import Label
from weaksound.labels.sheet import tidy


@dataclass(frozen=True)
class Ledger:
    """That of one table. Jobs only ever add files to its folder, so they need no lock."""

    folder: str

    def read(self) -> dict[tuple[str, float], str]:
        """Return a recording's id for each file's name and moment. The latest entry counts."""
        files = sorted(Path(self.folder).glob("[0-9]*.json"))
        entries = (entry for file in files for entry in json.loads(file.read_bytes()))
        return {(name, moment): recording for name, moment, recording in entries}

    def bound(self, answers: Iterable[Label]) -> list[Label]:
        """Return the answers, with an id for those that it knows."""
        known = self.read()
        return [
            label._replace(recording=label.recording or known.get((label.file, label.moment), ""))
            for label in answers
        ]

    def note_answers(self, answers: Iterable[Label]) -> None:
        """Remember the ids of answers that it does not know yet."""
        known = self.read()
        entries = [(label.file, label.moment, label.recording) for label in answers]
        self._add([entry for entry in entries if entry[2] and entry[:2] not in known])

    def note_questions(self, questions: Iterable[tuple[str, float, str]]) -> None:
        """Remember the file's name, the moment and the recording's id of each question."""
        known = self.read()
        entries = [(tidy(name), moment, recording) for name, moment, recording in questions]
        self._add([entry for entry in entries if known.get(entry[:2]) != entry[2]])

    def _add(self, entries: list[tuple[str, float, str]]) -> None:
        if entries:
            write_text(Path(self.folder, f"{time.time_ns()}.json"), json.dumps(entries))
