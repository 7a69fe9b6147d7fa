"""Finding the events in some of an archive's files."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import starmap
from pathlib import Path
from typing import Any

import numpy as np

from weaksound.audio.containers import BadRecordingError
from weaksound.audio.health import CLIPPED, joined, usable_between
from weaksound.core.contents import stamp_of
from weaksound.core.decoder import Detection
from weaksound.core.errors import InputError
from weaksound.core.scores import Scores
from weaksound.detector.scorer import Scorer
from weaksound.detector.timing.steps import Steps
from weaksound.models.stored import StoredModel
from weaksound.store.folder import StoredFolder
from weaksound.store.recording import OpenRecording, Recording
from weaksound.survey.candidates import best_peaks
from weaksound.survey.findings import FAILED, MISSING, SCORED, SILENT, Finding, write_findings


def detect(
    model: str | Path,
    batch: StoredFolder,
    decoding: dict[str, Any],
    any_rate: bool,
    *,
    device: str,
    findings: Path,
) -> None:
    """Write the outcome for each file. `decoding` holds the user's settings of the decoder."""
    scorer = Scorer(StoredModel.load(Path(model), device), device, any_rate=any_rate)
    decoder = scorer.model.decoder.overridden(**decoding)

    def finding_of(facts: Recording, scored: tuple[OpenRecording, Scores] | None) -> Finding:
        status, notes = outcome_of(facts, scorer)
        with _from_the_disk(batch, facts):
            found = scorer.events(*scored, decoder) if scored else []
        seconds = None if facts.fault else facts.seconds
        found, ids = _in_usable_stretches(found, facts), sorted(facts.ids)
        unusable = joined(facts.unusable)
        finding = Finding(facts.path, seconds, status, notes, found, ids, facts.since, unusable)
        steps = Steps.of(scored[1], 0, 0, facts.seconds) if scored else None
        peaks = best_peaks(steps, decoder, found) if steps else []
        return finding._replace(peaks=peaks, recording="" if facts.fault else facts.id)

    write_findings(findings, starmap(finding_of, scored_recordings(batch, scorer, for_events=True)))


def outcome_of(facts: Recording, scorer: Scorer) -> tuple[str, list[str]]:
    """Return a recording's status, and the notes on it."""
    if facts.state != "present":
        return MISSING, ["its file is gone, or could not be read this time"]
    if facts.fault:
        return FAILED, [facts.fault]
    if not usable_between(0, facts.seconds, joined(facts.unusable)):
        is_clipped = any(stretch.cause == CLIPPED for stretch in facts.unusable)
        return FAILED if is_clipped else SILENT, list(facts.notes)
    try:
        scorer.check_rate(facts.sample_rate)
    except BadRecordingError as cause:
        return FAILED, [str(cause)]
    return SCORED, list(facts.notes)


def scored_recordings(
    batch: StoredFolder, scorer: Scorer, *, for_events: bool
) -> Iterator[tuple[Recording, tuple[OpenRecording, Scores] | None]]:
    """Yield each file of a batch in turn, with its rows and its scores if it can have any."""
    for stored in batch.recordings():
        facts = stored.facts
        if facts.state == "replaced":
            continue
        if outcome_of(facts, scorer)[0] != SCORED:
            yield facts, None
            continue
        with ExitStack() as stack:
            recording = stored
            if not stored.rows:  # the model's rows are too large to store
                with _from_the_disk(batch, facts):
                    file = Path(batch.root, facts.path)
                    recording = stack.enter_context(scorer.read(file, for_events=for_events))
            if not scorer.gives_times(recording.grids):
                raise InputError(
                    f"survey.model: {scorer.model.name} scores whole clips only; choose a model "
                    "that gives times, such as pretrained or mil"
                )
            yield facts, (recording, _usable_scores(scorer.score(recording), facts))


def _usable_scores(scores: Scores, facts: Recording) -> Scores:
    """Give the steps in unusable stretches no score, so that nobody is asked about them."""
    steps = Steps.of(scores, 0, 0, facts.seconds)
    times = np.minimum(steps.grid.centres(np.arange(len(steps.scores))), facts.seconds)
    for start, end, _ in facts.unusable:
        steps.scores[(start <= times) & (times <= end)] = 0
    return scores


def _in_usable_stretches(found: list[Detection], facts: Recording) -> list[Detection]:
    """Cut each event down to its longest part that counts as recorded, if it has one."""
    if not facts.unusable:
        return found
    kept = []
    for event, score in found:
        if parts := usable_between(event.onset, event.offset, joined(facts.unusable)):
            onset, offset = max(parts, key=lambda part: part[1] - part[0])
            kept.append(Detection(event._replace(onset=onset, offset=offset), score))
    return sorted(kept)


@contextmanager
def _from_the_disk(batch: StoredFolder, facts: Recording) -> Iterator[None]:
    """Stop if a file that was whole when it was stored is not now: that is no result."""
    file, cause = Path(batch.root, facts.path), ""
    try:
        yield
    except BadRecordingError as error:
        cause = str(error)
    # A read that breaks off may pass for the end of a file.
    if not cause and facts.state == "present" and not facts.fault and stamp_of(file) != facts.stamp:
        cause = "it has changed or gone"
    if cause:
        raise InputError(
            f"{file}: {cause}, though it was read whole before. Check its drive, and run again"
        )
