"""Where in each recording each class is likeliest, by all of a model's fits together."""

from pathlib import Path

import numpy as np
import pandas as pd

from weaksound.core.clips import Clips
from weaksound.core.tables import write_table
from weaksound.corpus.catalogue import Corpus
from weaksound.corpus.files import CorpusFiles
from weaksound.models.stored import StoredModel
from weaksound.store.features_file import read_grid, read_recordings


def point(
    corpus: CorpusFiles, features: dict[str, Path], models: list[Path], *, table: Path
) -> None:
    """Write path, class and seconds; no rows if the model gives no times.

    One fit may have missed a class that the others found, so their steps are averaged. Most have
    learned from the recording, which is why this gives no score.
    """
    loaded, fits = Corpus.load(corpus), [StoredModel.load(path) for path in models]
    recordings, rows = loaded.recordings, list[tuple[str, str, float]]()
    clips = {
        kind: read_recordings(path, recordings.index, lazy=True) for kind, path in features.items()
    }
    grids = {kind: read_grid(path) for kind, path in features.items()}
    for row, (path, seconds) in enumerate(recordings[["path", "seconds"]].to_numpy()):
        recording = {kind: Clips.of([clips[kind][row]]) for kind in clips}
        scores = [fit.score(recording, grids) for fit in fits]
        if not (steps := [of_fit.steps.frames for of_fit in scores if of_fit.steps is not None]):
            break
        times = scores[0].grid.centres(np.sum(steps, axis=0).argmax(axis=0))
        rows += zip(
            [path] * len(times), loaded.classes, times.clip(max=seconds).round(2), strict=True
        )
    write_table(table, pd.DataFrame(rows, columns=["path", "class", "seconds"]))
