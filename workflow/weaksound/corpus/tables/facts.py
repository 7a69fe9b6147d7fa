"""What users' tables say: row by row, and then by recording."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Span(NamedTuple):
    """A class that is heard from `onset` to `offset`, in seconds."""

    label: str
    onset: float
    offset: float


class Verdict(NamedTuple):
    """A listener's answer to whether a class is heard at one moment."""

    label: str
    seconds: float
    present: bool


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
