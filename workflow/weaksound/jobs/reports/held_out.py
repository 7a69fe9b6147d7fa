"""A tagged corpus's out-of-fold steps, recording by recording."""

from collections.abc import Iterator

import pandas as pd

from weaksound.clips import Array
from weaksound.core.grid import Grid
from weaksound.core.scores import read_scores
from weaksound.core.tables import read_table
from weaksound.corpus.catalogue import Corpus
from weaksound.evaluation.suspects import best_moments
from weaksound.jobs.reports.fold_files import FoldFiles


def steps_of(fold: FoldFiles) -> Iterator[tuple[str, Array, Grid]]:
    """Yield each test recording's path, scores and their grid; none without times."""
    scores, _ = read_scores(fold.scores, "recordings")
    if scores.steps is not None:
        for path, steps in zip(read_table(fold.table)["path"].unique(), scores.steps, strict=True):
            yield path, steps, scores.grid


def moments_of(
    corpus: Corpus, folds: list[FoldFiles], *, reviewed_only: bool = False
) -> pd.DataFrame:
    """Return the recordings' `best_moments`, with their path and whether the class is tagged."""
    seconds, verdicts = corpus.recordings.set_index("path")["seconds"], corpus.verdicts
    about = dict(list(verdicts.groupby("path")))
    parts = [
        best_moments(
            steps, grid, seconds[path], corpus.classes, about.get(path, verdicts[:0])
        ).assign(path=path)
        for fold in folds
        for path, steps, grid in steps_of(fold)
        if path in about or not reviewed_only
    ]
    columns = {"class": str, "seconds": float, "score": float, "rank": int, "path": str}
    moments = (
        pd.concat(parts, ignore_index=True)
        if parts
        else pd.DataFrame(columns=list(columns)).astype(columns)
    )
    tags = pd.MultiIndex.from_frame(corpus.given[["path", "class"]])
    return moments.assign(tagged=pd.MultiIndex.from_frame(moments[["path", "class"]]).isin(tags))
