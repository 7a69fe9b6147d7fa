"""What planning hands to the jobs that build pages. It imports this, so this stays light."""

from dataclasses import dataclass
from pathlib import Path

from weaksound.corpus.files import CorpusFiles
from weaksound.survey.calendar import Calendar
from weaksound.tagging.fold_files import FoldFiles


@dataclass(frozen=True)
class PageContext:
    """What any page needs to know about its study."""

    corpus: str
    title: str
    archive: str | None
    manifest: Path | None
    calendar: Calendar
    names: dict[str, str]
    """What a page calls a file of the archive, where that is not its path."""
    takes_new_classes: bool
    megabytes: float


@dataclass(frozen=True)
class SuspectFiles:
    """A tagged corpus, how its models did, and their folds."""

    corpus: CorpusFiles
    summary: Path
    folds: dict[str, list[FoldFiles]]
