"""The survey's three tables. Events pass through one file at a time."""

import logging
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from weaksound.core.logs import NOTE
from weaksound.core.tables import printable, read_table, table_writer
from weaksound.models.stored import read_decoder
from weaksound.store.folder import StoredFolder
from weaksound.store.shard import remove_other_shards
from weaksound.survey import activity
from weaksound.survey import event_table as table
from weaksound.survey.findings import MISSING, SCORED, missing_paths, read_findings
from weaksound.survey.manifest import describer

logger = logging.getLogger(__name__)

_FILE_COLUMNS = ("path", "site", "time", "seconds", "status", "note")


def tabulate(
    manifest: Path,
    findings: list[Path],
    model: str | Path,
    decoding: dict[str, Any],
    pattern: str | None,
    timezone: str | None,
    *,
    archive: StoredFolder,
    detections: Path,
    files: Path,
    survey: Path,
) -> None:
    """Write every event, the outcome for every file, and the counts by hour.

    It also clears away the files of shards that have been divided, which no job needs any more.
    """
    listed = _with_missing(
        read_table(manifest), findings, describer(archive.root, pattern, timezone)
    )
    decoder = read_decoder(Path(model)).overridden(**decoding)
    counted, statuses = activity.Activity(), Counter[str]()
    with (
        table_writer(detections, table.COLUMNS) as write_detections,
        table_writer(files, _FILE_COLUMNS) as write_files,
    ):
        outcomes = read_findings(findings, listed["path"])
        for file, found in zip(listed.itertuples(), outcomes, strict=True):
            start = datetime.fromisoformat(file.time) if file.time else None
            write_detections(table.detection_rows(file.path, file.site, start, found.detections))
            seconds = file.seconds if found.seconds is None else found.seconds
            length = "" if pd.isna(seconds) else f"{seconds:.3f}"
            note = printable("; ".join(filter(None, [*found.notes, file.note])))
            write_files([[file.path, file.site, file.time, length, found.status, note]])
            statuses[found.status] += 1
            if found.status == SCORED:
                events = (detection.event for detection in found.detections)
                counted.add(file.site, start, seconds, events)
    with table_writer(survey, activity.COLUMNS) as write:
        write(counted.rows(decoder.classes, decoder.unproven_classes))

    remove_other_shards([*findings, *archive.receipts, *archive.shard_files.values()])
    if missing := statuses[MISSING]:
        logger.warning(
            "%d files of earlier runs are missing, and count as not recorded; %s lists them. Their "
            "vectors are kept. If they are gone for good, name their folders as survey.forget",
            *(missing, files),
        )
    if unscored := len(listed) - statuses[SCORED] - missing:
        logger.warning("%d of %d files were not scored; %s says why", unscored, len(listed), files)
    for warning in decoder.warnings:
        logger.log(NOTE, "%s", warning)


def _with_missing(
    listed: pd.DataFrame, findings: list[Path], describe: Callable[[str], tuple[str, ...]]
) -> pd.DataFrame:
    """Add the files that only the store still knows to those of the manifest."""
    if not (rows := list(map(describe, missing_paths(findings)))):
        return listed
    missing = pd.DataFrame(rows, columns=["path", "site", "time", "note"])
    return pd.concat([listed, missing]).drop_duplicates("path").sort_values("path")
