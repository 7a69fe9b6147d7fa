"""The one table of what is known about the recordings.

A row says that a class is `present` in the recording at `path`, or absent from it. `onset` and
`offset` narrow that to a stretch, in seconds; without them it holds for the whole recording.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from weaksound.clips import Array
from weaksound.corpus.tables.facts import ListedFile

COLUMNS = {"path": str, "class": str, "present": bool, "onset": float, "offset": float}


def annotation_table(files: Iterable[ListedFile]) -> pd.DataFrame:
    """Return a row per timed label, and one per class that a file has without any time."""
    rows = []
    for file in files:
        timed = {span.label for span in file.spans}
        rows += [(file.path, c, True, np.nan, np.nan) for c in file.classes if c not in timed]
        rows += [(file.path, label, True, onset, offset) for label, onset, offset in file.spans]
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


def label_matrix(annotations: pd.DataFrame, paths: Iterable[str], classes: list[str]) -> Array:
    """Return which classes are known to be in each recording, as (recordings, classes)."""
    rows, present = pd.Index(paths), annotations[annotations["present"].astype(bool)]
    matrix = np.zeros((len(rows), len(classes)), dtype=bool)
    matrix[rows.get_indexer(present["path"]), pd.Index(classes).get_indexer(present["class"])] = 1
    return matrix
