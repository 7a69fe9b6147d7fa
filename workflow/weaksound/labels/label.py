"""The one record of what a person has said about a stretch of a recording."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from weaksound.core.errors import InputError

ROUNDING_SECONDS = 0.1
"""A given time may lie this far beyond its recording's end."""
VERDICT_SECONDS = 0.5
"""An answer without edges holds this far to either side of its time."""
FOREVER = 1e9
"""The offset of a label that covers all of its recording."""


class Label(NamedTuple):
    """The class `name` is heard from `onset` to `offset`, in seconds; or it is not."""

    name: str
    onset: float
    offset: float
    """An answer without edges has its `moment` as both."""
    present: bool | None = True
    """None where the class is neither present nor absent."""
    origin: Literal["table", "exemplar", "answer", "audit"] = "table"
    moment: float = 0
    """The time that a listener was asked about."""
    file: str = ""
    """Its recording's name, as an answer's row has it."""
    recording: str = ""
    """The id of that recording's content, once it is known. It outranks `file`."""
    line: str = ""
    """The table and line of an answer, for messages."""
    listener: str = ""
    answered: str = ""
    """Who gave an answer, and when, if its row says so."""

    @property
    def has_edges(self) -> bool:
        """Whether it says where its sound begins and ends."""
        return self.offset > self.onset


def id_of(digest: str) -> str:
    """Return what a table calls a recording's content. No spreadsheet takes it for a number."""
    return f"r{digest[:12]}"


def timed(labels: Iterable[Label]) -> list[Label]:
    """Return the events that a table gives."""
    return [label for label in labels if label.present and label.origin == "table"]


def unsure(labels: Iterable[Label]) -> list[Label]:
    """Return those that leave their class open."""
    return [label for label in labels if label.present is None]


def within(labels: Iterable[Label], file: str, seconds: float) -> list[Label]:
    """Cut labels off at their recording's end, and refuse one that lies beyond it."""
    cut = []
    for label in labels:
        if label.origin == "answer" and label.moment > seconds + ROUNDING_SECONDS:
            raise InputError(
                f"{file}: a verdict on '{label.name}' is at {label.moment:g} s, but the "
                f"recording lasts {seconds:.2f} s; correct the table of verdicts"
            )
        if label.present is None:
            cut.append(label)
            continue
        if label.onset > seconds + ROUNDING_SECONDS and label.origin == "table":
            raise InputError(
                f"{file}: '{label.name}' starts at {label.onset:g} s, but the recording "
                f"lasts {seconds:.2f} s; give times in seconds from its start"
            )
        cut.append(
            label._replace(onset=min(label.onset, seconds), offset=min(label.offset, seconds))
        )
    return cut
