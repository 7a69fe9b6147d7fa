"""What a model has found in each file of an archive, stored as a line of JSON per file."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from weaksound.audio.health import usable_between
from weaksound.core.decoder import Detection, Event
from weaksound.core.errors import InputError
from weaksound.core.storage import atomic
from weaksound.core.tables import printable
from weaksound.survey.candidates import Peak

SCORED, SILENT, FAILED, MISSING = "scored", "silent", "failed", "missing"
COPY = "copy"


class Finding(NamedTuple):
    """The outcome for one file."""

    path: str
    seconds: float | None
    status: str
    notes: list[str]
    detections: list[Detection]
    ids: list[str]
    since: int
    """This and the `ids` are its recording's, and tell whether a missing one has only moved."""
    unusable: Sequence[tuple[float, float]] = ()
    """The stretches, in seconds and in order, that do not count as recorded."""
    peaks: Sequence[Peak] = ()
    recording: str = ""
    """The id that answers know it by."""

    @property
    def usable(self) -> list[tuple[float, float]]:
        """The stretches that count as recorded."""
        if self.status != SCORED or self.seconds is None:
            return []
        return usable_between(0, self.seconds, self.unusable)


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


def missing_paths(files: list[Path]) -> list[str]:
    """Return the paths of the missing recordings, less those that have turned up elsewhere."""
    missing = [finding for file in files for finding in findings_in(file, MISSING)]
    wanted, arrivals = {name for finding in missing for name in finding.ids}, dict[str, int]()
    for finding in (finding for file in files if missing for finding in findings_in(file)):
        for name in wanted.intersection(finding.ids) if finding.status != MISSING else ():
            arrivals[name] = max(finding.since, arrivals.get(name, -1))
    return [
        finding.path
        for finding in missing
        if all(arrivals.get(name, -1) < finding.since for name in finding.ids)
    ]


def identities(files: list[Path]) -> dict[str, tuple[str, float, int]]:
    """Return the id, the seconds and the `since` of each scored file, by its path."""
    found = {}
    for file in files:
        with file.open("rb") as lines:
            for finding in (Finding(*json.loads(line)) for line in lines):
                if finding.status == SCORED:
                    found[printable(finding.path)] = (
                        finding.recording,
                        finding.seconds or 0,
                        finding.since,
                    )
    return found


def findings_in(file: Path, status: str = "") -> Iterator[Finding]:
    """Yield those of one job as they were written, or just those of one status."""
    with file.open("rb") as lines:
        findings = (_parse(line) for line in lines if status.encode() in line)
        yield from (finding for finding in findings if status in ("", finding.status))


def _parse(line: bytes) -> Finding:
    finding = Finding(*json.loads(line))
    found = [Detection(Event(*event), score) for event, score in finding.detections]
    unusable = [(start, end) for start, end in finding.unusable]
    peaks = list(map(Peak._make, finding.peaks))
    return finding._replace(detections=found, unusable=unusable, peaks=peaks)
