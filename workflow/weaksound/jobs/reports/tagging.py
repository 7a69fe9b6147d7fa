"""The tables of a tagged corpus."""

from pathlib import Path

import numpy as np
import pandas as pd

from weaksound.core.decoder import Event
from weaksound.core.seeds import derive_rng
from weaksound.core.tables import read_table, write_table
from weaksound.corpus.catalogue import Corpus
from weaksound.corpus.files import CorpusFiles
from weaksound.evaluation.detection import Heard, detection_table
from weaksound.evaluation.runs import units_of
from weaksound.evaluation.suspects import suspects as find_suspects
from weaksound.evaluation.tagging import precision_tables
from weaksound.jobs.reports.files import read_runs, write_results
from weaksound.jobs.reports.fold_files import FoldFiles
from weaksound.jobs.reports.held_out import moments_of, steps_of
from weaksound.models.stored import read_decoder


def tagging(
    corpus: CorpusFiles,
    held_out: list[Path],
    folds: dict[str, list[FoldFiles]],
    finals: dict[str, Path],
    times: dict[str, Path],
    *,
    seed: int,
    has_tags: bool,
    precision: list[Path],
    summary: list[Path],
    suspects: Path,
) -> None:
    """Sum up the out-of-fold scores of all repeats, and describe the `finals`.

    Times are measured on the first repeat's `folds`.
    """
    loaded, scores = Corpus.load(corpus), read_runs(held_out)
    units = units_of(loaded.recordings).set_axis(loaded.recordings["path"])
    by_class, overall = precision_tables(scores, units, derive_rng(seed, "tagging"))

    decoders = {model: read_decoder(path) for model, path in finals.items()}
    cells = list(zip(by_class["model"], by_class["class"].map(loaded.classes.index), strict=True))
    by_class["gives_events"] = [not decoders[model].unproven[column] for model, column in cells]
    thresholds = [decoders[model].thresholds[column] for model, column in cells]
    by_class["threshold"] = np.where(by_class["gives_events"], thresholds, np.nan).round(4)

    truth = _timed_truth(loaded, has_tags=has_tags)
    timed = {model: _detections(loaded, own, truth) for model, own in folds.items() if truth}
    if timed := {model: table for model, table in timed.items() if table is not None}:
        both = pd.concat(timed, names=["model", "class"]).round(4).reset_index()
        by_class = by_class.merge(both, how="left")
        overall = overall.merge(both[both["class"] == ""].drop(columns="class"), how="left")
    write_results(precision, by_class)
    write_results(summary, overall)

    best = overall["model"][overall["clip_map"].idxmax()]
    own = (
        scores[scores["model"] == best]
        .drop(columns="seconds")
        .merge(read_table(times[best]), how="left")
    )
    instead = moments_of(loaded, folds[best], reviewed_only=True)
    write_table(suspects, find_suspects(own, loaded.verdicts, instead))


def _timed_truth(corpus: Corpus, *, has_tags: bool) -> dict[str, list[Event]]:
    """Return the events of the recordings whose labels all have times.

    Beside a table of tags, a recording with no label may never have been annotated.
    """
    truth: dict[str, list[Event]] = (
        {} if has_tags else {path: [] for path in corpus.recordings["path"]}
    )
    for path, own in corpus.given.groupby("path"):
        if own["onset"].notna().all():
            truth[path] = list(map(Event, own["onset"], own["offset"], own["class"]))
    return truth


def _detections(
    corpus: Corpus, folds: list[FoldFiles], truth: dict[str, list[Event]]
) -> pd.DataFrame | None:
    seconds, files = corpus.recordings.set_index("path")["seconds"], []
    for fold in folds:
        decoder = read_decoder(fold.model)
        files += [
            Heard(truth[path], steps, grid, seconds[path], decoder)
            for path, steps, grid in steps_of(fold)
            if path in truth
        ]
    return detection_table(files, corpus.classes) if files else None
