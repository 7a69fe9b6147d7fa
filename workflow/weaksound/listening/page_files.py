"""What planning hands to the jobs that build pages. It imports this, so this stays light."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weaksound.corpus.files import CorpusFiles
from weaksound.tagging.fold_files import FoldFiles


@dataclass(frozen=True)
class AnswerFile:
    """The table that a page adds its answers to."""

    corpus: str
    setting: str
    """The key in the corpus's entry that names the file. The download is called after it."""
    path: str | None
    """That key's value, if it has one."""
    rows: list[dict[str, Any]]
    """What the file holds now, as `read_whole_rows` gives it."""


@dataclass(frozen=True)
class SuspectFiles:
    """A tagged corpus, how its models did, and their folds."""

    corpus: CorpusFiles
    summary: Path
    folds: dict[str, list[FoldFiles]]
