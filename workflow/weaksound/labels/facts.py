"""What users' tables say: row by row, and then by recording."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from weaksound.core.errors import InputError

ROUNDING_SECONDS = 0.1
"""A given time may lie this far beyond its recording's end."""
VERDICT_SECONDS = 0.5
"""A verdict without edges holds this far to either side of its time."""
FOREVER = 1e9
"""The offset of a span that covers all of its recording."""


class Span(NamedTuple):
    """A class that is heard from `onset` to `offset`, in seconds."""

    label: str
    onset: float
    offset: float


def refuse_late_spans(spans: Iterable[Span], recording: str, seconds: float) -> None:
    """Refuse a timed label that starts after its recording has ended."""
    if late := [span for span in spans if span.onset > seconds + ROUNDING_SECONDS]:
        raise InputError(
            f"{recording}: '{late[0].label}' starts at {late[0].onset:g} s, but the recording "
            f"lasts {seconds:.2f} s; give times in seconds from its start"
        )


class Verdict(NamedTuple):
    """A listener's answer to whether a class is heard at one moment."""

    label: str
    seconds: float
    present: bool
    onset: float
    offset: float
    """The event's edges, if the listener gave them. Otherwise both equal `seconds`."""


def verdicts_within(
    verdicts: Iterable[Verdict], recording: str, seconds: float
) -> tuple[Verdict, ...]:
    """Cut the edges of verdicts off at their recording's end, and refuse one that is beyond it."""
    if late := [own for own in verdicts if own.seconds > seconds + ROUNDING_SECONDS]:
        raise InputError(
            f"{recording}: a verdict on '{late[0].label}' is at {late[0].seconds:g} s, but the "
            f"recording lasts {seconds:.2f} s; correct the table of verdicts"
        )
    return tuple(
        own._replace(onset=min(own.onset, seconds), offset=min(own.offset, seconds))
        for own in verdicts
    )


class Fact(NamedTuple):
    """One row about a recording, under the `names` that it may have; the first is as written."""

    source: str
    """The file and line, for messages."""
    names: tuple[str, ...]
    tags: tuple[str, ...] = ()
    spans: tuple[Span, ...] = ()
    group: str = ""
    fold: str = ""
    verdicts: tuple[Verdict, ...] = ()
    site: str = ""
    unsure: tuple[Span, ...] = ()
    """Where a class is neither present nor absent."""
    scope: tuple[str, ...] = ()
    """The only classes that it says anything about, if its table has a column for each."""
    folder: str = ""
    """Where its file lies in a folder of label files, as ``./`` or ``./north/``."""
    parent: str = ""
    """The name of the folder that holds its file, if that is named after the recording."""


@dataclass
class Facts:
    """All the rows, and what was passed over."""

    rows: list[Fact] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ListedFile:
    """A recording that has not been opened yet."""

    path: str
    classes: tuple[str, ...]
    group: str = ""
    official_fold: str = ""
    exemplar: bool = False
    spans: tuple[Span, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    unsure: tuple[Span, ...] = ()
