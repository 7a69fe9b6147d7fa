"""Finding the recording that each answer on an archive is about."""

from weaksound.labels.answers import Answers
from weaksound.labels.label import Label
from weaksound.store.folder import StoredFolder


def placed(
    answers: Answers, archive: StoredFolder, *, missing_too: bool = False
) -> tuple[list[Label], list[Label]]:
    """Return the answers on recordings that are in the archive, with their ids; and the others."""
    answers = archive.on_true_clock(answers)
    found = archive.find(answers.labels, answers.in_archive)
    bound = {
        label: label._replace(recording=facts.id)
        for label, facts in found.items()
        if not facts.fault
    }
    answers.ledger.note_answers(bound.values())
    here = {label for label in bound if missing_too or found[label].state == "present"}
    return (
        [bound[label] for label in answers.labels if label in here],
        [label for label in answers.labels if label not in here],
    )
