"""Drawing an audit's sample from a batch of the archive."""

from pathlib import Path
from typing import Any

from weaksound.core.seeds import derive_seed
from weaksound.core.tables import printable
from weaksound.detector.scorer import Scorer
from weaksound.detector.timing.steps import Steps
from weaksound.listening.audit.moments import Moments, moments_in
from weaksound.listening.audit.sample import Sample
from weaksound.models.stored import StoredModel
from weaksound.store.folder import StoredFolder
from weaksound.store.recording import Recording
from weaksound.survey.copies import Copies
from weaksound.survey.detecting import scored_recordings
from weaksound.survey.findings import findings_in

_MOMENTS_AT_ONCE = 500_000


def draw(
    model: str | Path,
    batch: StoredFolder,
    decoding: dict[str, Any],
    any_rate: bool,
    findings: Path,
    copies: Path,
    seed: int,
    *,
    device: str,
    sample: Path,
) -> None:
    """Sample the events in the batch's `findings`, and the peaks of the scores between them."""
    scorer = Scorer(StoredModel.load(Path(model), device), device, any_rate=any_rate)
    decoder = scorer.model.decoder.overridden(**decoding)
    drawn, pending, count = Sample.empty(len(decoder.classes)), list[tuple[Recording, Moments]](), 0
    originals = Copies.read(copies).originals
    recordings = scored_recordings(batch, scorer, for_events=False)
    for (facts, scored), finding in zip(recordings, findings_in(findings), strict=True):
        if not scored or printable(facts.path) in originals:
            continue
        steps = Steps.of(scored[1], 0, 0, facts.seconds)
        by_content = derive_seed(seed, "audit", facts.id)
        by_path = derive_seed(seed, "audit", printable(facts.first_path))
        moments = moments_in(
            steps.scores, steps.grid, steps.end, finding.detections, decoder, (by_content, by_path)
        )
        pending.append((facts, moments))
        if (count := count + len(moments.lots)) > _MOMENTS_AT_ONCE:
            drawn.add(pending)
            pending, count = [], 0
    if pending:
        drawn.add(pending)
    drawn.save(sample)
