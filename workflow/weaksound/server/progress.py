"""How far each class has come in a queue, and whether more answers would help."""

from collections import Counter
from typing import NamedTuple

from weaksound.labels.label import Label
from weaksound.listening.hit_order import YESES_BEFORE_DOUBT
from weaksound.server.known import Known
from weaksound.survey.presence import Presence, Question

_DRY_SPELL = 20
_SETTLED_SHARE = 0.1
_ANSWERS_FOR_A_PRECISION = 20


class Progress(NamedTuple):
    """One class's line."""

    label: str
    tally: str
    advice: str
    is_done: bool = False


def of_search(label: str, answers: list[Label], known: Known) -> Progress:
    """Say what the questions are after, since fewer yeses need not mean a worse search."""
    tally, yeses = _tally(answers), sum(bool(answer.present) for answer in answers)
    count, share = known.changes.get(label, (0, 1))
    if _is_dry(answers):
        advice = f"No yes in its last {_DRY_SPELL} answers. Another example would help more."
        return Progress(label, tally, advice, is_done=True)
    if count and share < _SETTLED_SHARE and label not in known.doubtful:
        advice = f"{count} answers changed only {share:.0%} of its finds, so more hardly help."
        return Progress(label, tally, advice, is_done=True)
    if label in known.doubtful or yeses < YESES_BEFORE_DOUBT:
        advice = "Its likeliest moments come first. Every yes helps."
    else:
        advice = "Now it asks where the model is in doubt, so noes are expected, and teach it too."
    if count:
        advice += f" Its last {count} answers changed {share:.0%} of its finds."
    return Progress(label, tally, advice)


def of_suspects(label: str, answers: list[Label], left: int) -> Progress:
    """Say whether answers still find what the tags lack."""
    if not left:
        return Progress(label, _tally(answers), "No suspect is left.", is_done=True)
    if _is_dry(answers):
        advice = f"No yes in its last {_DRY_SPELL} answers, so few tags can be missing."
        return Progress(label, _tally(answers), advice, is_done=True)
    return Progress(label, _tally(answers), "The most doubtful moments come first.")


def of_presence(classes: list[str], presence: Presence, asked: list[Question]) -> list[Progress]:
    """Count the site-days that are confirmed, and those that are open."""
    confirmed = Counter(day.label for day in presence.confirmed())
    left = Counter(question.day.label for question in asked)
    return [
        Progress(
            label,
            f"{confirmed[label]} confirmed, {left[label]} open",
            "Each open site-day has a likely moment left." if left[label] else "It is settled.",
            is_done=not left[label],
        )
        for label in classes
    ]


def of_audit(label: str, answers: list[Label], left: int) -> Progress:
    """Give no figure, since stopping at a good one would flatter the model."""
    tally, lacking = f"{len(answers)} answered", _ANSWERS_FOR_A_PRECISION - len(answers)
    if not left:
        return Progress(label, tally, "Its whole sample has answers.", is_done=True)
    if lacking > 0:
        return Progress(label, tally, f"A rough precision needs about {lacking} more.")
    return Progress(label, tally, "weaksound run reports/audit.csv says what more it needs.")


def _tally(answers: list[Label]) -> str:
    yeses = sum(bool(answer.present) for answer in answers)
    return f"{yeses} yes, {len(answers) - yeses} no"


def _is_dry(answers: list[Label]) -> bool:
    return len(answers) >= _DRY_SPELL and not any(a.present for a in answers[-_DRY_SPELL:])
