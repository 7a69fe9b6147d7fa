"""Where an annotated corpus is stored."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar


@dataclass(frozen=True)
class CorpusFiles:
    """The files of a `Corpus`."""

    recordings: Path
    annotations: Path
    matrix: Path
    description: Path
    marks: Path | None = None
    """Of each recording's audio. The index writes them, before there are labels."""

    NAMES: ClassVar[dict[str, str]] = {
        "recordings": "recordings.csv",
        "annotations": "annotations.csv",
        "matrix": "annotations.h5",
        "description": "corpus.json",
    }
    MARKS: ClassVar[str] = "marks.h5"

    @classmethod
    def below(cls, folder: Path) -> "CorpusFiles":
        """Name them in a study's folder."""
        files = {field: folder / name for field, name in cls.NAMES.items()}
        return cls(**files, marks=folder / cls.MARKS)
