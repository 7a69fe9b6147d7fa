"""Events as rows of the table that both `predict` and a survey write."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from weaksound.core.decoder import Detection

COLUMNS = ("path", "site", "time", "onset", "offset", "class", "score")


def detection_rows(
    path: str, site: str, start: datetime | None, found: Iterable[Detection]
) -> list[list[str]]:
    """Return a row for each event of a recording. With no known `start`, their times are empty."""
    rows = []
    for (onset, offset, label), score in found:
        time = (
            (start + timedelta(seconds=onset)).isoformat(timespec="milliseconds") if start else ""
        )
        rows.append([path, site, time, f"{onset:.3f}", f"{offset:.3f}", label, f"{score:.4f}"])
    return rows
