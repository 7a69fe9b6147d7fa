"""Events as Raven's selection tables."""

import csv
import io
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from weaksound.core.decoder import Detection
from weaksound.core.storage import staged_folder
from weaksound.core.tables import read_table
from weaksound.detector.scorer import Scorer
from weaksound.models.stored import StoredModel
from weaksound.survey.event_table import read_detections, score_text

COLUMNS = (
    *("Selection", "View", "Channel", "Begin Time (s)", "End Time (s)", "Low Freq (Hz)"),
    *("High Freq (Hz)", "Begin Path", "File Offset (s)", "Annotation", "Score", "Notes"),
)


class Selections:
    """One table. Its times run on from one file into the next, as Raven's do."""

    def __init__(self, doubtful: list[str]) -> None:
        self._doubtful, self._count, self._elapsed = doubtful, 0, 0.0

    def rows(
        self, file: Path, seconds: float, top_hertz: float, found: Iterable[tuple[Detection, bool]]
    ) -> list[list[object]]:
        """Return those of the next file, given its events and whether each was heard."""
        rows = []
        for ((onset, offset, label), score), is_heard in found:
            self._count += 1
            selection = self._count, "Spectrogram 1", 1
            times = (f"{self._elapsed + time:.3f}" for time in (onset, offset))
            where = 0, f"{top_hertz:.0f}", str(file.absolute()), f"{onset:.3f}"
            note = "heard" if is_heard else "class in doubt" * (label in self._doubtful)
            rows.append([*selection, *times, *where, label, score_text(score), note])
        self._elapsed += seconds
        return rows


def export_tables(
    root: str, manifest: Path, detections: Path, model: str | Path, *, folder: Path
) -> None:
    """Write a table for each recording that has an event, at its path below `folder`."""
    scorer = Scorer(StoredModel.load(Path(model)))
    rates = read_table(manifest).set_index("path")["sample_rate"].dropna().to_dict()
    with staged_folder(folder) as staging:
        for path, rows in groupby(read_detections(detections), key=lambda row: row[0]):
            top = min(scorer.top_hertz, rates.get(path, float("inf")) / 2)
            found = [(detection, is_heard) for _, detection, is_heard in rows]
            selections = Selections(scorer.model.decoder.doubtful_classes)
            writer = csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n")
            writer.writerows([COLUMNS, *selections.rows(Path(root, path), 0, top, found)])
            table = staging / f"{path}.selections.txt"
            table.parent.mkdir(parents=True, exist_ok=True)
            table.write_text(text.getvalue(), encoding="utf-8")
