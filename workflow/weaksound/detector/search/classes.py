"""Which classes a search adds to those of the labels."""

from collections.abc import Collection, Iterable
from difflib import SequenceMatcher

from weaksound.core.errors import InputError, some_of
from weaksound.core.section import suggest
from weaksound.labels.cells import is_nothing
from weaksound.labels.label import Label

_MISSPELT = 0.85
"""Two names that share this much of their letters, in any order, are taken for one name."""


def new_classes(
    labelled: list[str],
    shown: Iterable[str],
    answers: list[Label],
    joining: Collection[str],
    wanted: list[str] | None,
) -> list[str]:
    """Return those that an exemplar has `shown`, or that a listener has heard.

    A name that only verdicts have is refused if none of them is a yes, or if it looks misspelt.
    If the user has listed the `wanted` classes, all others are passed over.
    """
    allowed = {name.casefold() for name in wanted or ()}
    known = {name.casefold(): name for name in labelled}
    for name in sorted(shown):
        if not wanted or name.casefold() in allowed:
            known.setdefault(name.casefold(), name)
    heard = {answer.name.casefold() for answer in answers if answer.present}
    certain, faults = list(known.values()), []
    for answer in answers:
        name = answer.name
        if name.casefold() in known or (wanted and name.casefold() not in allowed):
            continue
        alike = [] if wanted else [other for other in certain if are_alike(name, other)]
        if name.casefold() in heard and not alike and not is_nothing(name):
            known[name.casefold()] = name
        elif answer.line not in joining:  # otherwise it is a class that was too rare to learn
            faults.append(f"{answer.line}: '{name}' is no class; {suggest(name, alike or certain)}")
    if faults:
        raise InputError(
            f"Correct these verdicts, or give their class an exemplar.{some_of(faults)}"
        )
    return sorted(list(known.values())[len(labelled) :], key=str.casefold)


def are_alike(name: str, other: str) -> bool:
    """Whether one name looks like a misspelling of the other."""
    if name.isdigit() and name.lstrip("0") == other.lstrip("0"):  # a spreadsheet saves 001 as 1
        return True
    letters, other_letters = sorted(name.casefold()), sorted(other.casefold())
    return SequenceMatcher(None, letters, other_letters).ratio() >= _MISSPELT
