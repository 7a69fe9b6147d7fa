"""The survey's tables. Events pass through one file at a time."""

import json
import logging
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from weaksound.audio.provenance import Clock
from weaksound.core.decoder import Event
from weaksound.core.logs import NOTE
from weaksound.core.storage import write_text
from weaksound.core.tables import printable, read_table, table_writer
from weaksound.labels.answers import Answers
from weaksound.labels.hearings import Judged
from weaksound.models.stored import read_decoder
from weaksound.store.folder import StoredFolder
from weaksound.store.shard import remove_other_shards
from weaksound.survey import activity, event_table, presence_tables
from weaksound.survey.calendar import Calendar
from weaksound.survey.candidates import Candidates, Placed
from weaksound.survey.copies import Copies
from weaksound.survey.findings import (
    COPY,
    MISSING,
    SCORED,
    Finding,
    missing_paths,
    read_findings,
)
from weaksound.survey.heard import judged_by_recording, overruled
from weaksound.survey.manifest import describer
from weaksound.survey.placing import placed
from weaksound.survey.presence import ANSWERS_BETWEEN, Presence

logger = logging.getLogger(__name__)

_FILE_COLUMNS = ("path", "site", "time", "seconds", "status", "note", "usable_seconds")
_NO_OFFSET = "its offset is unknown, so its clock is taken for local time; set timezone"


def tabulate(
    manifest: Path,
    findings: list[Path],
    copies: Path,
    model: str | Path,
    decoding: dict[str, Any],
    pattern: str | None,
    timezone: str | None,
    calendar: Calendar,
    clocks: dict[str, Clock],
    *,
    archive: StoredFolder,
    verdicts: Answers,
    audit: Answers,
    detections: Path,
    files: Path,
    survey: Path,
    presence: Path,
    evidence: Path,
    questions: Path,
) -> None:
    """Write every event, the outcome for every file, the counts by hour, and presence by day.

    It also clears away the files of shards that have been divided, which no job needs any more.
    """
    listed = _with_missing(
        read_table(manifest), findings, describer(archive.root, pattern, timezone, clocks)
    )
    decoder = read_decoder(Path(model)).overridden(**decoding)
    originals, ids = Copies.read(copies)
    given, audited = (placed(table, archive, missing_too=True)[0] for table in (verdicts, audit))
    judged = judged_by_recording(given, audited, decoder.classes, ids)
    known = {name.casefold() for name in decoder.classes}
    if unknown := {
        label.name for label in (*given, *audited) if label.name.casefold() not in known
    }:
        logger.warning("The survey has no class for the answers on %s", ", ".join(sorted(unknown)))
    tally = _Tally(calendar, judged, originals)
    with (
        table_writer(detections, [*event_table.COLUMNS, "heard"]) as write_detections,
        table_writer(files, _FILE_COLUMNS) as write_files,
    ):
        outcomes = read_findings(findings, listed["path"])
        for file, finding in zip(listed.itertuples(), outcomes, strict=True):
            row, events = tally.add(file, finding)
            write_files([row])
            write_detections(events)
    with table_writer(survey, activity.COLUMNS) as write:
        write(tally.activity.rows(decoder.classes, decoder.unproven_classes))
    records = Presence(tally.candidates, judged)
    presence_tables.write_presence(presence, records, tally.activity, decoder)
    presence_tables.write_evidence(evidence, records)
    asked = records.questions(given[-ANSWERS_BETWEEN:])
    write_text(questions, json.dumps(asked, default=datetime.isoformat))

    remove_other_shards([*findings, *archive.receipts, *archive.shard_files.values()])
    _report(tally.statuses, files)
    for warning in decoder.warnings:
        logger.log(NOTE, "%s", warning)


class _Tally:
    """Adds up the files, and gives each its rows."""

    def __init__(
        self, calendar: Calendar, judged: dict[str, list[Judged]], originals: dict[str, str]
    ) -> None:
        self._calendar, self._judged, self._originals = calendar, judged, originals
        self.activity, self.candidates = activity.Activity(calendar), Candidates(calendar)
        self.statuses = Counter[str]()

    def add(self, file: Any, finding: Finding) -> tuple[list[str], list[list[str]]]:
        """Return the row of a file of the manifest, and those of its events."""
        start = _start_of(file.time)
        if original := self._originals.get(file.path):
            finding = finding._replace(status=COPY, notes=[f"the same recording as {original}"])
        self.statuses[finding.status] += 1
        is_counted = finding.status not in (COPY, MISSING) and finding.seconds is not None
        events = self._count(file, start, finding) if is_counted else []
        if finding.status == MISSING and finding.recording in self._judged:
            place = Placed(file.path, finding.recording, finding.seconds or 0, file.site, start)
            self.candidates.missing.append(place)

        notes = [*finding.notes, file.note]
        if self._calendar.local_time and start and not start.tzinfo:
            notes.append(_NO_OFFSET)
        seconds = file.seconds if finding.seconds is None else finding.seconds
        time = self._calendar.time(start)
        return [
            file.path,
            file.site,
            time.isoformat() if time else "",
            "" if pd.isna(seconds) else f"{seconds:.3f}",
            finding.status,
            printable("; ".join(filter(None, notes))),
            f"{sum(end - begin for begin, end in finding.usable):.3f}",
        ], events

    def _count(self, file: Any, start: datetime | None, finding: Finding) -> list[list[str]]:
        seconds = finding.seconds or 0
        verdicts = [sound.verdict for sound in self._judged.get(finding.recording, ())]
        kept = overruled(finding.detections, verdicts, seconds)
        found = [detection for detection, _ in kept]
        events = [
            Event(min(onset, seconds), min(offset, seconds), label)
            for (onset, offset, label), _ in found
        ]
        self.activity.add(file.site, start, finding.usable, events)
        if finding.peaks or verdicts:
            place = Placed(file.path, finding.recording, seconds, file.site, start)
            self.candidates.add(place, finding.peaks)
        rows = event_table.detection_rows(file.path, file.site, start, found, self._calendar)
        return [[*row, "yes" * is_heard] for row, (_, is_heard) in zip(rows, kept, strict=True)]


def _start_of(time: str) -> datetime | None:
    return datetime.fromisoformat(time) if time else None


def _report(statuses: Counter[str], files: Path) -> None:
    if missing := statuses[MISSING]:
        logger.warning(
            "%d files of earlier runs are missing, and count as not recorded; %s lists them. Their "
            "vectors are kept. If they are gone for good, name their folders as survey.forget",
            *(missing, files),
        )
    if copies := statuses[COPY]:
        logger.warning("%d files are copies, and do not count; %s says of which", copies, files)
    total = statuses.total()
    if unscored := total - statuses[SCORED] - missing - copies:
        logger.warning("%d of %d files were not scored; %s says why", unscored, total, files)


def _with_missing(
    listed: pd.DataFrame, findings: list[Path], describe: Callable[[str], tuple[str, ...]]
) -> pd.DataFrame:
    """Add the files that only the store still knows to those of the manifest."""
    if not (rows := list(map(describe, missing_paths(findings)))):
        return listed
    missing = pd.DataFrame(rows, columns=["path", "site", "time", "note"])
    return pd.concat([listed, missing]).drop_duplicates("path").sort_values("path")
