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
        timed = {span.label for span in file.spans}
        rows += [
            (file.path, c, True, np.nan, np.nan, False) for c in file.classes if c not in timed
        ]
        rows += [
            (file.path, label, True, onset, offset, False) for label, onset, offset in file.spans
        ]
        rows += [
            (file.path, verdict.label, verdict.present, verdict.onset, verdict.offset, True)
            for verdict in file.verdicts
        ]
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


def label_matrix(annotations: pd.DataFrame, paths: Iterable[str], classes: list[str]) -> Array:
    """Return which classes each recording was given, as (recordings, classes).

    Verdicts are left out. A model chose their moments, so they must not count in measuring it.
    """
    rows, present = pd.Index(paths), annotations[~annotations["reviewed"].astype(bool)]
    matrix = np.zeros((len(rows), len(classes)), dtype=bool)
    matrix[rows.get_indexer(present["path"]), pd.Index(classes).get_indexer(present["class"])] = 1
    return matrix
