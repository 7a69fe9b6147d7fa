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

    NAMES: ClassVar[dict[str, str]] = {
        "recordings": "recordings.csv",
        "annotations": "annotations.csv",
        "matrix": "annotations.h5",
        "description": "corpus.json",
    }

    @classmethod
    def below(cls, folder: Path) -> "CorpusFiles":
        """Name them in a study's folder."""
        return cls(**{field: folder / name for field, name in cls.NAMES.items()})
