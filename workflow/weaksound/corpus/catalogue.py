"""An indexed corpus, as the later stages see it."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from weaksound.clips import Array
from weaksound.storage import write_text
from weaksound.tables import read_table, write_table

TAG_SEPARATOR = "|"


@dataclass(frozen=True)
class Corpus:
    """Usable recordings and their classes.

    `recordings` has one row per file: path (below `root`), label, group, official_fold,
    exemplar, seconds, sample_rate, rms and digest. Other files refer to it by row number.
    """

    name: str
    root: Path
    recordings: pd.DataFrame
    classes: list[str]
    tagged: bool
    """Whether a label is a list of tags, as opposed to exactly one class."""
    archive_sha256: str | None = None

    def paths(self) -> list[Path]:
        """Return where each recording lies."""
        return [self.root / path for path in self.recordings["path"]]

    def label_matrix(self) -> Array:
        """Return which classes each recording is labelled with, as (recordings, classes)."""
        column = {name: index for index, name in enumerate(self.classes)}
        matrix = np.zeros((len(self.recordings), len(self.classes)), dtype=bool)
        for row, label in enumerate(self.recordings["label"]):
            names = label.split(TAG_SEPARATOR) if self.tagged else [label]
            matrix[row, [column[name] for name in names if name]] = True
        return matrix

    def save(self, recordings: Path, description: Path) -> None:
        """Write the table as CSV and the rest as JSON."""
        write_table(recordings, self.recordings)
        fields = {key: value for key, value in vars(self).items() if key != "recordings"}
        write_text(description, json.dumps(fields, indent=2, default=str, ensure_ascii=False))

    @classmethod
    def load(cls, recordings: Path, description: Path) -> "Corpus":
        """Read what `save` wrote."""
        fields = json.loads(description.read_text(encoding="utf-8"))
        return cls(root=Path(fields.pop("root")), recordings=read_table(recordings), **fields)
