"""The tables of a tagged corpus."""

from pathlib import Path

import numpy as np
import pandas as pd

from weaksound.core.seeds import derive_rng
from weaksound.core.tables import read_table, write_table
from weaksound.corpus.catalogue import Corpus
from weaksound.corpus.files import CorpusFiles
from weaksound.evaluation.detection import detection_table
from weaksound.evaluation.heard import Heard
from weaksound.evaluation.results import read_runs, write_results
from weaksound.models.stored import read_decoder
from weaksound.runs.summary import units_of
from weaksound.tagging.fold_files import FoldFiles
from weaksound.tagging.held_out import clips_of, moments_of
from weaksound.tagging.measures import at_the_threshold, precision_tables
from weaksound.tagging.suspects import suspects as find_suspects

_OF_THE_FINAL_MODEL = ("gives_events", "doubtful", "threshold", "gap")


def tagging(
    corpus: CorpusFiles,
    held_out: list[Path],
    folds: dict[str, list[FoldFiles]],
    finals: dict[str, Path],
    times: dict[str, Path],
    *,
    seed: int,
    precision: list[Path],
    summary: list[Path],
    suspects: Path,
) -> None:
    """Sum up the out-of-fold scores of all repeats, and describe the `finals`.

    Times are measured on the first repeat's `folds`.
    """
    loaded, scores = Corpus.load(corpus), read_runs(held_out)
    by_class, overall = precision_tables(*_by_clip(loaded, scores), derive_rng(seed, "tagging"))
    described = {model: _measures(loaded, folds[model], finals[model]) for model in folds}
    both = pd.concat(described, names=["model", "class"]).round(4).reset_index()
    write_results(precision, by_class.merge(both, how="left"))
    of_all = both[both["class"] == ""].drop(columns=["class", *_OF_THE_FINAL_MODEL])
    write_results(summary, overall.merge(of_all, how="left"))

    best = overall["model"][overall["clip_map"].idxmax()]
    best_scores = scores[scores["model"] == best]
    if "start" not in best_scores:  # the best time in a whole recording may lie outside a stretch
        best_scores = best_scores.drop(columns="seconds").merge(read_table(times[best]), how="left")
    instead = moments_of(loaded, folds[best], reviewed_only=True)
    write_table(suspects, find_suspects(best_scores, loaded.verdicts, instead))


def _by_clip(corpus: Corpus, scores: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """Return the scores with a `path` that tells clips apart, and what each is resampled with."""
    if "start" not in scores:
        return scores, units_of(corpus.recordings).set_axis(corpus.recordings["path"])
    names = scores["path"] + " " + scores["start"].astype(str)
    return scores.assign(path=names), pd.Series(names.unique(), names.unique())


def _measures(corpus: Corpus, folds: list[FoldFiles], final: Path) -> pd.DataFrame:
    """Return a row per class and one for all: the final model's decoder, and the folds' events."""
    decoder, classes = read_decoder(final), corpus.classes
    values = ~decoder.unproven, decoder.doubtful, decoder.thresholds, decoder.gaps
    table = pd.DataFrame(dict(zip(_OF_THE_FINAL_MODEL, values, strict=True)), classes)
    table = table.reindex([*classes, ""])

    tags, has_event, heard = [], [], []
    for fold in folds:
        gaps = read_decoder(fold.model).gaps
        for clip in clips_of(corpus, fold):
            tags.append(clip.tags)
            has_event.append(np.isin(range(len(classes)), clip.found.columns))
            if clip.truth is not None:
                heard.append(Heard.of(clip.truth, clip.found, clip.steps, clip.faint, gaps))
    if tags:
        table = table.join(at_the_threshold(np.array(tags), np.array(has_event), classes))
    return table.join(detection_table(heard, classes)) if heard else table
