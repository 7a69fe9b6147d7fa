"""An indexed and annotated corpus, as the later stages see it."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from weaksound.core.clips import Array
from weaksound.core.storage import create_hdf5, write_text
from weaksound.core.tables import read_table, write_table
from weaksound.corpus.annotations import label_matrix
from weaksound.corpus.files import CorpusFiles


@dataclass(frozen=True)
class Corpus:
    """Usable recordings, and what is known about them.

    `recordings` has one row per file: path, label, group, official_fold, exemplar, seconds,
    sample_rate, rms, digest and original. Other files refer to it by row number.
    """

    name: str
    root: Path
    """As the user gave it, so that a working folder can move."""
    recordings: pd.DataFrame
    annotations: pd.DataFrame
    classes: list[str]
    tagged: bool
    """Whether a recording has any number of tags, as opposed to exactly one class."""
    archive_sha256: str | None = None
    only_timed: bool = False
    """Whether all labels come from timed tables, so that a recording with none has no event."""
    unsure: dict[str, list[tuple[float, float]]] = field(default_factory=dict)
    """By path, the onsets and offsets between which a class is neither present nor absent."""

    def label_matrix(self) -> Array:
        """Return which classes each recording is labelled with, as (recordings, classes)."""
        return label_matrix(self.annotations, self.recordings["path"], self.classes)

    @property
    def given(self) -> pd.DataFrame:
        """The annotations that came with the corpus."""
        return self.annotations[~self.annotations["reviewed"]]

    @property
    def verdicts(self) -> pd.DataFrame:
        """The annotations that a listener made."""
        return self.annotations[self.annotations["reviewed"]]

    def save(self, files: CorpusFiles) -> None:
        """Write the tables as CSV, the labels also as a matrix, and the rest as JSON."""
        fields = dict(vars(self))
        write_table(files.recordings, fields.pop("recordings"))
        write_table(files.annotations, fields.pop("annotations"))
        with create_hdf5(files.matrix, "annotations", "labels: (recordings, classes)") as file:
            file.update(classes=self.classes, labels=self.label_matrix())
        write_text(files.description, json.dumps(fields, indent=2, default=str, ensure_ascii=False))

    @classmethod
    def load(cls, files: CorpusFiles) -> "Corpus":
        """Read what `save` wrote."""
        fields = json.loads(files.description.read_text(encoding="utf-8"))
        return cls(
            root=Path(fields.pop("root")),
            recordings=read_table(files.recordings),
            annotations=read_table(files.annotations),
            **fields,
        )


def locate(root: Path, audio: pd.DataFrame) -> list[Path]:
    """Return where each row's file lies. A tagged corpus's exemplars are outside its `root`."""
    return [
        (Path(path) if exemplar else root / path).expanduser()
        for path, exemplar in zip(audio["path"], audio["exemplar"], strict=True)
    ]
