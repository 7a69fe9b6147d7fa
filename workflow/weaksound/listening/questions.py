"""What a page asks about, and how questions from several places share one page."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

PLACE = ["path", "audio", "length", "recording"]
"""A moment's recording: its name on the page, its sound, its seconds and its id."""


class Questions(NamedTuple):
    """All that a page needs to ask."""

    queue: pd.DataFrame
    """In order: class, seconds and `PLACE`, and perhaps a score and a sentence of reason."""
    examples: pd.DataFrame
    """Of some classes: class, seconds, `PLACE` and confirmed."""
    classes: list[str]
    share: float = 1
    """How many turns it has on a page, for each turn of questions with a share of 1."""


def merged(parts: list[Questions], count: int) -> Questions:
    """Let the parts take turns, up to `count` questions. A class keeps its first example."""
    turns = np.concatenate([np.arange(len(part.queue)) / part.share for part in parts])
    queue = _joined(part.queue for part in parts).iloc[np.argsort(turns, kind="stable")[:count]]
    examples = _joined(part.examples for part in parts).drop_duplicates("class")
    return Questions(
        queue,
        examples[examples["class"].isin(queue["class"])],
        list(dict.fromkeys(name for part in parts for name in part.classes)),
    )


def _joined(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    given = list(tables)
    return pd.concat([table for table in given if len(table)] or given, ignore_index=True)
