"""Events as rows of the table that both `predict` and a survey write."""

import csv
import math
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from weaksound.core.decoder import Detection, Event
from weaksound.core.tables import restore_text
from weaksound.survey.calendar import Calendar

COLUMNS = ("path", "site", "time", "onset", "offset", "class", "score")


def detection_rows(
    path: str, site: str, start: datetime | None, found: Iterable[Detection], calendar: Calendar
) -> list[list[str]]:
    """Return a row for each event of a recording. With no known `start`, their times are empty."""
    rows = []
    for (onset, offset, label), score in found:
        time = calendar.time(start, onset)
        when = time.isoformat(timespec="milliseconds") if time else ""
        rows.append([path, site, when, f"{onset:.3f}", f"{offset:.3f}", label, score_text(score)])
    return rows


def read_detections(table: Path) -> Iterator[tuple[str, Detection, bool]]:
    """Yield the rows of a survey's table in turn: a path, an event, and whether it was heard."""
    with table.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            event = Event(float(row["onset"]), float(row["offset"]), restore_text(row["class"]))
            detection = Detection(event, float(row["score"] or "nan"))
            yield restore_text(row["path"]), detection, bool(row["heard"])


def score_text(score: float) -> str:
    """Return a score's cell. A sound that only a listener has found has none."""
    return "" if math.isnan(score) else f"{score:.4f}"
