"""Where an annotated corpus is stored."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class CorpusFiles:
    """The files of a `Corpus`."""

    recordings: Path
    annotations: Path
    matrix: Path
    description: Path

    @classmethod
    def below(cls, folder: Path) -> "CorpusFiles":
        """Name them in a study's folder."""
        names = "recordings.csv", "annotations.csv", "annotations.h5", "corpus.json"
        return cls(*(folder / name for name in names))
