"""What users' tables say: row by row, and then by recording."""

from dataclasses import dataclass, field
from typing import NamedTuple

from weaksound.labels.label import Label


class Fact(NamedTuple):
    """One row about a recording, under the `names` that it may have; the first is as written."""

    source: str
    """The file and line, for messages."""
    names: tuple[str, ...]
    tags: tuple[str, ...] = ()
    labels: tuple[Label, ...] = ()
    """Those that have times, or that leave a class open."""
    group: str = ""
    fold: str = ""
    site: str = ""
    scope: tuple[str, ...] = ()
    """The only classes that it says anything about, if its table has a column for each."""
    folder: str = ""
    """Where its file lies in a folder of label files, as ``./`` or ``./north/``."""
    parent: str = ""
    """The name of the folder that holds its file, if that is named after the recording."""

    @classmethod
    def naming(cls, answer: Label) -> "Fact":
        """Return the row of an answer, so that its file is looked for like any other."""
        return cls(answer.line, (answer.file,))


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
    labels: tuple[Label, ...] = ()
