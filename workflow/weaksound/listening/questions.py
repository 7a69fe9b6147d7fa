"""What a page asks about, and how questions from several places share one page."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd


class Questions(NamedTuple):
    """All that a page needs to ask."""

    queue: pd.DataFrame
    """In order: path, class and seconds, and perhaps a score and a sentence of reason."""
    examples: pd.DataFrame
    """Of some classes: path, class, seconds and confirmed."""
    recordings: pd.DataFrame
    """Path, file, seconds and digest. A browser knows the study by the digests."""
    classes: list[str]
    share: float = 1
    """How many turns it has on a page, for each turn of questions with a share of 1."""


def recording_table(rows: Iterable[Iterable[object]]) -> pd.DataFrame:
    """Return `Questions.recordings`."""
    return pd.DataFrame(rows, columns=["path", "file", "seconds", "digest"])


def merged(parts: list[Questions], count: int) -> Questions:
    """Let the parts take turns, up to `count` questions. A class keeps its first example."""
    turns = np.concatenate([np.arange(len(own.queue)) / own.share for own in parts])
    queue = _joined(own.queue for own in parts).iloc[np.argsort(turns, kind="stable")[:count]]
    examples = _joined(own.examples for own in parts).drop_duplicates("class")
    return Questions(
        queue,
        examples[examples["class"].isin(queue["class"])],
        _joined(own.recordings for own in parts).drop_duplicates("path"),
        list(dict.fromkeys(name for own in parts for name in own.classes)),
    )


def _joined(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    given = list(tables)
    return pd.concat([table for table in given if len(table)] or given, ignore_index=True)
