"""Finding the events in some of an archive's files."""

from pathlib import Path
from typing import Any

from weaksound.audio.containers import BadRecordingError
from weaksound.detector.scorer import Scorer
from weaksound.models.stored import StoredModel
from weaksound.survey.batch import Batch
from weaksound.survey.findings import FAILED, SCORED, SILENT, Finding, write_findings
from weaksound.survey.scoring import Scored, scored_files


def detect(
    model: str | Path,
    batch: Batch,
    decoding: dict[str, Any],
    *,
    unstored: list[str],
    device: str,
    findings: Path,
) -> None:
    """Write the outcome for each file. `decoding` holds the user's settings of the decoder."""
    scorer = Scorer(StoredModel.load(Path(model), device))
    decoder = scorer.model.decoder.overridden(**decoding)

    def finding_of(scored: Scored) -> Finding:
        file, scores = scored
        if file.fault:
            return Finding(file.path, file.seconds, FAILED, [file.fault], [])
        if scores is None:
            return Finding(file.path, file.seconds, SILENT, list(file.notes), [])
        assert file.seconds is not None
        try:
            found = scorer.detections(scores, Path(batch.root, file.path), file.seconds, decoder)
        except BadRecordingError as cause:
            return Finding(file.path, file.seconds, FAILED, [str(cause)], [])
        return Finding(file.path, file.seconds, SCORED, list(file.notes), found)

    write_findings(findings, map(finding_of, scored_files(batch, scorer, unstored, device)))
