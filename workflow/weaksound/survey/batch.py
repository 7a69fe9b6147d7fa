"""The files that one job scores. Planning imports this, so it stays light."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Batch:
    """Some of an archive's shards; none if the model's rows are not stored."""

    root: str
    shards: list[Path]
    any_rate: bool
