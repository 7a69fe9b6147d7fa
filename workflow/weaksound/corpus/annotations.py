"""The one table of what is known about the recordings.

A row says that a class is `present` in the recording at `path`, or absent from it. `onset` and
`offset` narrow that to a stretch, in seconds; without them it holds for the whole recording.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from weaksound.clips import Array

COLUMNS = {"path": str, "class": str, "present": bool, "onset": float, "offset": float}


def from_tags(tags: Iterable[tuple[str, Iterable[str]]]) -> pd.DataFrame:
    """Return the table for pairs of a path and its classes."""
    rows = [(path, name, True, np.nan, np.nan) for path, names in tags for name in names]
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


def label_matrix(annotations: pd.DataFrame, paths: Iterable[str], classes: list[str]) -> Array:
    """Return which classes are known to be in each recording, as (recordings, classes)."""
    rows, present = pd.Index(paths), annotations[annotations["present"].astype(bool)]
    matrix = np.zeros((len(rows), len(classes)), dtype=bool)
    matrix[rows.get_indexer(present["path"]), pd.Index(classes).get_indexer(present["class"])] = 1
    return matrix
