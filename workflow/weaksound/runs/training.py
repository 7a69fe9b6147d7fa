"""Training a run's model, and judging it on clips that it has not learned from."""

import logging
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from weaksound.audio.low_rates import lowest_rate
from weaksound.core.clips import Array
from weaksound.core.decoder import Decoder
from weaksound.core.logs import NOTE
from weaksound.core.marks import load_marks
from weaksound.core.scores import geometric_mean, read_scores
from weaksound.core.tables import write_table
from weaksound.detector.timing.timer import Method
from weaksound.detector.tuning import THRESHOLD_SHARE
from weaksound.evaluation.skill import shows_skill
from weaksound.evaluation.thresholds import (
    LIKELIER_THAN_NOT,
    calibrated_thresholds,
    choose_thresholds,
)
from weaksound.features.weights import read_encoder
from weaksound.models.base import Curve, TrainingData, spread_rows
from weaksound.models.stored import Member, StoredModel
from weaksound.models.training import fit_member
from weaksound.runs.judging import HeldOut, with_doubts
from weaksound.runs.run import Run
from weaksound.runs.tasks.mixtures import Mixtures
from weaksound.runs.timing import fit_member_timing
from weaksound.store.axes import AxesFiles
from weaksound.store.features_file import read_fingerprint, read_spec

logger = logging.getLogger(__name__)

_THRESHOLD_CLIPS = 100


class _Trained(NamedTuple):
    """What a model file holds, besides the description of its features."""

    members: dict[str, Member]
    decoder: Decoder
    validation: Array | None
    """The (clips, classes) highest scores of some validation clips, by a fit without them."""
    timing: dict[str, Array]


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

    A final model that cannot judge itself is given the stored scores of its `folds`. In a study
    with an archive it is given the `axes` that the archive's vectors are stored on, and with
    them some of its audio, which teaches the backgrounds.
    """
    task, corpus = run.task, run.task.corpus
    rows: Curve = []
    if members:
        trained = _fuse(run, [StoredModel.load(path) for path in members], folds)
    else:
        data = task.training_data(next(iter(task.features)))
        if axes:
            data = replace(data, projection=axes.load().projection, unheard=axes.unheard())
        member, rows = _fit(run, data)
        if member.model.calibrated and data.refit:
            trained = _with_timing(run, member, data)
        else:
            trained = _judged(run, {run.name: member}, _validate(run, member, data, folds), folds)
    if trained.decoder.doubtful.any() and "fold" not in run.axes:
        doubtful = ", ".join(trained.decoder.doubtful_classes)
        logger.log(
            NOTE, "%s shows no skill in %s: it gives only their surest events", run.name, doubtful
        )

    columns = dict.fromkeys(["step", "train_loss", "validation_loss", *chain(*rows)])
    write_table(curve, pd.DataFrame(rows, columns=list(columns)))
    digests = list(corpus.recordings["digest"].iloc[task.learned_rows()])
    StoredModel(
        run.name,
        trained.members,
        {kind: read_spec(path) for kind, path in task.features.items()},
        task.single_label and not task.learns_background,
        trained.decoder,
        trained.validation,
        timing=trained.timing,
        lowest_rate=lowest_rate(corpus.recordings),
        digests=digests,
        marks=load_marks(task.corpus_files.marks, digests) if task.corpus_files.marks else [],
        encoders={
            kind: encoder for kind, path in task.features.items() if (encoder := read_encoder(path))
        },
        fingerprints={kind: read_fingerprint(path) for kind, path in task.features.items()},
    ).save(model)


def _with_timing(run: Run, member: Member, data: TrainingData) -> _Trained:
    """Finish a model that has cross-validated itself on whole recordings."""
    task, tags = run.task, np.vstack([data.train.labels, data.validation.labels])
    peaks = np.stack([steps.max(axis=0) for steps in member.model.held_out])
    decoder = Decoder.of(task.corpus.classes, calibrated_thresholds(peaks, THRESHOLD_SHARE))
    timer, decoder, is_proven = fit_member_timing(task, member, decoder, run.seed)
    judged = with_doubts(decoder, HeldOut(peaks, tags), task.corpus, is_proven)
    # The network's scores are its own, so the model's peaks say nothing about its threshold.
    thresholds = np.where(timer.methods == Method.NETWORK, decoder.thresholds, judged.thresholds)
    validation = peaks[len(data.train.labels) :]
    validation = validation[spread_rows(len(validation), _THRESHOLD_CLIPS)]
    decoder = replace(judged, thresholds=thresholds)
    return _Trained({run.name: member}, decoder, validation, timer.arrays())


def _fuse(run: Run, fused: list[StoredModel], folds: list[Path]) -> _Trained:
    members = {name: member for stored in fused for name, member in stored.members.items()}
    validation = (
        None if folds else geometric_mean([np.asarray(stored.held_out) for stored in fused])
    )
    if all(stored.timing for stored in fused):
        # Chances stay chances in a geometric mean, so the first member's decoding serves.
        return _Trained(members, fused[0].decoder, validation, fused[0].timing)
    return _judged(run, members, validation, folds)


def _judged(
    run: Run, members: dict[str, Member], validation: Array | None, folds: list[Path]
) -> _Trained:
    """Choose thresholds on the scores of the `folds`, or else on those of `validation` clips."""
    task, corpus = run.task, run.task.corpus
    if validation is None:
        scores, labels = zip(*(read_scores(path, "recordings") for path in folds), strict=True)
        held_out = HeldOut(np.vstack([of_fold.peaks() for of_fold in scores]), np.vstack(labels))
    else:
        tags = task.validation_labels()
        held_out = HeldOut(validation, tags[spread_rows(len(tags), _THRESHOLD_CLIPS)])
    if all(member.model.calibrated for member in members.values()):
        decoder = Decoder.of(corpus.classes, np.full(len(corpus.classes), LIKELIER_THAN_NOT))
    else:
        decoder = Decoder.of(corpus.classes, choose_thresholds(*held_out))
    if not isinstance(task, Mixtures):
        # It may be tested on a handful of clips, where even a perfect model would fail.
        is_untestable = ~shows_skill(held_out.tags, held_out.tags)
        decoder = with_doubts(decoder, held_out, corpus, is_untestable)
    return _Trained(members, decoder, validation, {})


def _fit(run: Run, data: TrainingData) -> tuple[Member, Curve]:
    (kind,) = run.task.features
    return fit_member(
        run.registered, run.settings, data, seed=run.seed, device=run.device, kind=kind
    )


def _validate(run: Run, member: Member, data: TrainingData, folds: list[Path]) -> Array | None:
    """Return the highest scores of some validation clips, unless the `folds` will judge."""
    if folds:
        return None
    if data.refit:
        logger.info("training again, without the validation clips, for the thresholds")
        member, _ = _fit(run, replace(data, refit=False))
    return member.score(data.validation.sample(_THRESHOLD_CLIPS).clips, data.classes).peaks()
