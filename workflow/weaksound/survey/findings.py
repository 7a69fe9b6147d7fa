"""What a model has found in each file of an archive, stored as a line of JSON per file."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from weaksound.core.decoder import Detection, Event
from weaksound.core.errors import InputError
from weaksound.core.storage import atomic
from weaksound.core.tables import printable

SCORED, SILENT, FAILED = "scored", "silent", "failed"


class Finding(NamedTuple):
    """The outcome for one file."""

    path: str
    seconds: float | None
    status: str
    notes: list[str]
    detections: list[Detection]


def write_findings(path: Path, findings: Iterable[Finding]) -> None:
    """Write each finding as it comes."""
    with atomic(path) as partial, partial.open("w") as file:
        file.writelines(f"{json.dumps(finding)}\n" for finding in findings)


def read_findings(files: list[Path], paths: Iterable[str]) -> Iterator[Finding]:
    """Yield the findings on some `paths` of the manifest, in their order and one at a time."""
    places = {}
    for file in files:
        with file.open("rb") as lines:
            start = 0
            for line in lines:
                places[printable(json.loads(line)[0])] = file, start
                start += len(line)
    for path in paths:
        if path not in places:
            raise InputError(f"{path} was added during this run; run again")
        file, start = places[path]
        with file.open("rb") as lines:
            lines.seek(start)
            finding = _parse(lines.readline())
        yield finding


def findings_in(file: Path) -> Iterator[Finding]:
    """Yield those of one job, as they were written."""
    with file.open("rb") as lines:
        yield from map(_parse, lines)


def _parse(line: bytes) -> Finding:
    finding = Finding(*json.loads(line))
    found = [Detection(Event(*event), score) for event, score in finding.detections]
    return finding._replace(detections=found)
