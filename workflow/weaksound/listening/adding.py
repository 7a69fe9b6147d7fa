"""Adding the answers that were saved from an offline page to their table, each of them once."""

import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from weaksound.core.errors import InputError
from weaksound.core.storage import write_text
from weaksound.labels.answer_table import AnswerTable
from weaksound.labels.edits import AnswerRow, Edit
from weaksound.labels.label import Label
from weaksound.labels.ledger import Ledger
from weaksound.labels.sheet import MAX_MEGABYTES


class SavedAnswers(BaseModel):
    """All that was done on one page, in order. A later save begins with the same edits."""

    format: Literal["weaksound.answers 1"]
    corpus: str
    table: Literal["verdicts", "audit"]
    edits: list[Edit]

    @classmethod
    def read(cls, path: Path) -> "SavedAnswers":
        """Read a page's file."""
        if path.stat().st_size > MAX_MEGABYTES * 1e6:
            raise InputError(f"{path}: over the limit of {MAX_MEGABYTES} MB for answers")
        try:
            return cls.model_validate(json.loads(path.read_bytes()))
        except (ValidationError, ValueError):
            raise InputError(
                f"{path}: not a file of answers as a page saves it; those end in .answers.json"
            ) from None


def add_answers(saved: SavedAnswers, table: AnswerTable, ledger: Ledger) -> int:
    """Make the edits that have not been made before, and return how many those were.

    What has become of their rows since does not matter, so one that was deleted stays so.
    """
    log = Path(ledger.folder, "added.json")
    made: list[str] = json.loads(log.read_bytes()) if log.exists() else []
    known = set(made)
    if new := [edit for edit in saved.edits if edit.id not in known]:
        # In this order, a kill between the two loses nothing, and a second try repeats nothing.
        table.edit(new, insist=True)
        write_text(log, json.dumps([*made, *(edit.id for edit in new)]))
    return len(new)


def contradicted(saved: SavedAnswers, table: AnswerTable) -> list[Label]:
    """Return the table's rows that give another answer than the page's last on their hearing."""
    said = {edit.after.hearing: edit.after.present for edit in saved.edits if edit.after}
    last = {AnswerRow.of(answer).hearing: answer for answer in table.read()}
    return [row for hearing, row in last.items() if said.get(hearing, row.present) != row.present]
