"""Training a run's model, and judging it on clips that it has not learned from."""

import logging
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from weaksound.clips import Array
from weaksound.core.decoder import Decoder
from weaksound.core.scores import geometric_mean, read_scores
from weaksound.core.tables import write_table
from weaksound.evaluation.skill import shows_skill
from weaksound.evaluation.thresholds import choose_thresholds
from weaksound.features.reading import read_fingerprint, read_spec
from weaksound.features.weights import read_encoder
from weaksound.inference.axes import AxesFiles
from weaksound.jobs.logs import NOTE
from weaksound.jobs.run import Run
from weaksound.models.base import Curve, TrainingData, spread_rows
from weaksound.models.stored import Member, StoredModel
from weaksound.models.training import fit_member
from weaksound.tasks.mixtures import Mixtures

logger = logging.getLogger(__name__)

_THRESHOLD_CLIPS = 100
_LIKELIER_THAN_NOT = 0.5


class _HeldOut(NamedTuple):
    """The (clips, classes) highest scores of unseen clips, and their tags."""

    peaks: Array
    tags: Array


def train(
    run: Run,
    members: list[Path],
    folds: list[Path],
    axes: AxesFiles | None,
    *,
    model: Path,
    curve: Path,
) -> None:
    """Fit the model, or fuse the trained `members`.

    A final model is given the stored scores of its `folds`, and is judged by them. In a study with
    an archive it is given the `axes` that the archive's vectors are stored on.
    """
    task, corpus = run.task, run.task.corpus
    rows: Curve = []
    tags = task.validation_labels()
    sample = spread_rows(len(tags), _THRESHOLD_CLIPS)
    validation = evidence = None
    if members:
        fused = [StoredModel.load(path) for path in members]
        trained = {name: member for stored in fused for name, member in stored.members.items()}
        if not folds:
            validation = geometric_mean([np.asarray(stored.held_out) for stored in fused])
    else:
        data = task.training_data(next(iter(task.features)))
        if axes:
            data = replace(data, projection=axes.load().projection)
        member, rows = _fit(run, data)
        trained = {run.name: member}
        if member.model.calibrated and data.refit:
            evidence = _HeldOut(member.model.held_out, np.vstack([data.train.labels, tags]))
        if not folds:
            validation = (
                evidence.peaks[-len(tags) :][sample] if evidence else _validate(run, member, data)
            )
    if folds:
        scores, labels = zip(*(read_scores(path, "recordings") for path in folds), strict=True)
        evidence = _HeldOut(np.vstack([own.peaks() for own in scores]), np.vstack(labels))
    evidence = evidence or _HeldOut(np.asarray(validation), tags[sample])

    thresholds, doubted = _judge(
        evidence, calibrated=all(own.model.calibrated for own in trained.values())
    )
    decoder = Decoder.of(
        corpus.classes, thresholds, None if isinstance(task, Mixtures) else doubted
    )
    if decoder.unproven_classes and folds:
        logger.log(
            NOTE,
            "%s shows no skill in %s, and gives no events of these",
            run.name,
            ", ".join(decoder.unproven_classes),
        )

    columns = dict.fromkeys(["step", "train_loss", "validation_loss", *chain(*rows)])
    write_table(curve, pd.DataFrame(rows, columns=list(columns)))
    StoredModel(
        run.name,
        trained,
        {kind: read_spec(path) for kind, path in task.features.items()},
        task.single_label,
        decoder,
        validation,
        lowest_rate=int(corpus.recordings["sample_rate"].min()),
        digests=list(corpus.recordings["digest"].iloc[task.learned_rows()]),
        encoders={kind: own for kind, path in task.features.items() if (own := read_encoder(path))},
        fingerprints={kind: read_fingerprint(path) for kind, path in task.features.items()},
    ).save(model)


def _judge(evidence: _HeldOut, *, calibrated: bool) -> tuple[Array, Array]:
    """Return each class's threshold, and whether it has failed to show skill."""
    failed = ~shows_skill(evidence.tags, evidence.peaks)
    if calibrated:
        return np.full(len(failed), _LIKELIER_THAN_NOT), failed
    # Such a model may be tested on a handful of clips, where even a perfect one would fail.
    return choose_thresholds(*evidence), failed & shows_skill(evidence.tags, evidence.tags)


def _fit(run: Run, data: TrainingData) -> tuple[Member, Curve]:
    (kind,) = run.task.features
    return fit_member(
        run.registered, run.settings, data, seed=run.seed, device=run.device, kind=kind
    )


def _validate(run: Run, member: Member, data: TrainingData) -> Array:
    """Return the highest scores of some validation clips, by a fit that has not seen them."""
    if data.refit:
        logger.info("training again, without the validation clips, for the thresholds")
        member, _ = _fit(run, replace(data, refit=False))
    return member.score(data.validation.sample(_THRESHOLD_CLIPS).clips, data.classes).peaks()
