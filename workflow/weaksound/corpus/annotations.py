"""The one table of what is known about the recordings.

A row says that a class is `present` in the recording at `path`, or absent from it. `onset` and
`offset` narrow that to a stretch, in seconds; without them it holds for the whole recording.
A `reviewed` row is a listener's verdict on one moment. Its `onset` and `offset` both equal that
moment's time, unless the listener gave the event's edges.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from weaksound.core.clips import Array
from weaksound.labels.facts import ListedFile
from weaksound.labels.label import timed

COLUMNS = {
    "path": str,
    "class": str,
    "present": bool,
    "onset": float,
    "offset": float,
    "reviewed": bool,
}


def annotation_table(files: Iterable[ListedFile]) -> pd.DataFrame:
    """Return a row per timed label, per verdict, and per class that a file has without a time."""
    rows = []
    for file in files:
        has_times = {label.name for label in timed(file.labels)}
        untimed = [name for name in file.classes if name not in has_times]
        rows += [(file.path, name, True, np.nan, np.nan, False) for name in untimed]
        for label in file.labels:
            if label.present is not None:
                times, is_verdict = (label.onset, label.offset), label.origin == "answer"
                rows.append((file.path, label.name, label.present, *times, is_verdict))
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


def label_matrix(annotations: pd.DataFrame, paths: Iterable[str], classes: list[str]) -> Array:
    """Return which classes each recording was given, as (recordings, classes).

    Verdicts are left out. A model chose their moments, so they must not count in measuring it.
    """
    rows, present = pd.Index(paths), annotations[~annotations["reviewed"].astype(bool)]
    matrix = np.zeros((len(rows), len(classes)), dtype=bool)
    matrix[rows.get_indexer(present["path"]), pd.Index(classes).get_indexer(present["class"])] = 1
    return matrix
