"""A tagged corpus's out-of-fold scores and events, clip by clip."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from weaksound.core.candidates import Candidates
from weaksound.core.clips import Array
from weaksound.core.scores import read_scores, read_sounds
from weaksound.core.tables import read_table
from weaksound.corpus.catalogue import Corpus
from weaksound.corpus.stretches import true_events
from weaksound.detector.timing.steps import Steps
from weaksound.tagging.fold_files import FoldFiles
from weaksound.tagging.suspects import best_moments


class HeldOutClip(NamedTuple):
    """A recording, or a stretch of one, as its fold's model heard it."""

    path: str
    steps: Steps
    tags: Array
    truth: Candidates | None
    found: Candidates
    faint: Candidates | None


def clips_of(corpus: Corpus, fold: FoldFiles) -> Iterator[HeldOutClip]:
    """Yield the fold's test clips; none if the model gives no times."""
    scores, tags = read_scores(fold.scores, "recordings")
    found, faint = (read_sounds(fold.scores, name) for name in ("events", "candidates"))
    if found is None:
        return
    clips = read_table(fold.table)[:: len(corpus.classes)]
    if "start" not in clips:
        seconds = corpus.recordings.set_index("path")["seconds"]
        clips = clips.assign(start=0.0, end=clips["path"].map(seconds))
    truths = true_events(corpus, clips)
    for clip, (path, start, end) in enumerate(clips[["path", "start", "end"]].to_numpy()):
        steps = Steps.of(scores, clip, start, end)
        candidates = faint[clip] if faint else None
        yield HeldOutClip(path, steps, tags[clip], truths[clip], found[clip], candidates)


def moments_of(
    corpus: Corpus, folds: list[FoldFiles], *, reviewed_only: bool = False
) -> pd.DataFrame:
    """Return the clips' `best_moments`, with their path and whether the class is tagged."""
    verdicts = corpus.verdicts
    about = dict(list(verdicts.groupby("path")))
    parts = [
        best_moments(
            steps.scores, steps.grid, steps.end, corpus.classes, about.get(path, verdicts[:0])
        ).assign(path=path)
        for fold in folds
        for path, steps, *_ in clips_of(corpus, fold)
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
