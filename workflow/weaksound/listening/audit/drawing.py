"""Drawing an audit's sample from a batch of the archive."""

from pathlib import Path
from typing import Any

from weaksound.core.contents import digest_of
from weaksound.core.seeds import derive_seed
from weaksound.core.tables import printable
from weaksound.detector.scorer import Scorer
from weaksound.detector.timing.steps import Steps
from weaksound.listening.audit.moments import Moments, moments_in
from weaksound.listening.audit.sample import Sample
from weaksound.models.stored import StoredModel
from weaksound.survey.batch import Batch
from weaksound.survey.findings import SCORED, findings_in
from weaksound.survey.scoring import scored_files

_MOMENTS_AT_ONCE = 500_000


def draw(
    model: str | Path,
    batch: Batch,
    decoding: dict[str, Any],
    findings: Path,
    seed: int,
    *,
    unstored: list[str],
    device: str,
    sample: Path,
) -> None:
    """Sample the events in the batch's `findings`, and the peaks of the scores between them."""
    scorer = Scorer(StoredModel.load(Path(model), device))
    decoder = scorer.model.decoder.overridden(**decoding)
    drawn, pending, count = Sample.empty(len(decoder.classes)), list[tuple[str, Moments]](), 0
    pairs = zip(scored_files(batch, scorer, unstored, device), findings_in(findings), strict=True)
    for (file, scores), finding in pairs:
        if finding.status != SCORED:
            continue
        assert scores is not None
        assert file.seconds is not None
        steps = Steps.of(scores, 0, 0, file.seconds)
        own_seed = derive_seed(seed, "audit", printable(file.path))
        moments = moments_in(
            steps.scores, steps.grid, steps.end, finding.detections, decoder, own_seed
        )
        pending.append((file.path, moments))
        drawn.recordings.append((file.path, file.seconds, file.key or digest_of(file)))
        if (count := count + len(moments.lots)) > _MOMENTS_AT_ONCE:
            drawn.add(pending)
            pending, count = [], 0
    if pending:
        drawn.add(pending)
    drawn.save(sample)
