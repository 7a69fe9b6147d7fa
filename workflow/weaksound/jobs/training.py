"""Training a run's model, and choosing its thresholds on clips that it has not learned from."""

import logging
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from weaksound.core.scores import geometric_mean, read_scores
from weaksound.core.tables import write_table
from weaksound.evaluation.thresholds import choose_thresholds
from weaksound.features.reading import read_spec
from weaksound.jobs.run import Run
from weaksound.models.base import Curve
from weaksound.models.stored import StoredModel
from weaksound.models.training import fit_part, keep_freed_memory

logger = logging.getLogger(__name__)

_THRESHOLD_CLIPS = 100


def train(run: Run, members: list[Path], folds: list[Path], *, model: Path, curve: Path) -> None:
    """Fit the model, or fuse the trained `members`.

    A final model is given the stored scores of its `folds`, and takes its thresholds from them.
    """
    keep_freed_memory()
    task, kind = run.task, next(iter(run.task.features))
    data = task.training_data(kind)
    validation = data.validation.sample(_THRESHOLD_CLIPS)
    rows: Curve = []
    held_out = None
    if members:
        fused = [StoredModel.load(path) for path in members]
        parts = {name: part for member in fused for name, part in member.parts.items()}
        if not folds:
            held_out = geometric_mean([np.asarray(member.held_out) for member in fused])
    else:
        part, rows = fit_part(run.registered, run.settings, data, seed=run.seed, device=run.device)
        parts = {run.name: part}
        if not folds:
            if data.refit:
                logger.info("training again, without the validation clips, for the thresholds")
                apart = replace(data, refit=False)
                part, _ = fit_part(
                    run.registered, run.settings, apart, seed=run.seed, device=run.device
                )
            held_out = part.score(validation.clips, data.classes).presence

    if held_out is None:
        scores, labels = zip(*(read_scores(path, "recordings") for path in folds), strict=True)
        presence = np.concatenate([own.presence for own in scores])
        thresholds = choose_thresholds(presence, np.concatenate(labels))
    else:
        thresholds = choose_thresholds(held_out, validation.labels)

    columns = dict.fromkeys(["step", "train_loss", "validation_loss", *chain(*rows)])
    write_table(curve, pd.DataFrame(rows, columns=list(columns)))
    features = {kind: read_spec(path) for kind, path in task.features.items()}
    StoredModel(
        run.name,
        parts,
        task.corpus.classes,
        features,
        data.single_label,
        thresholds,
        held_out,
        lowest_rate=int(task.corpus.recordings["sample_rate"].min()),
    ).save(model)
