"""The one kind of run: a model, a task and a seed."""

from dataclasses import dataclass
from typing import Any

from weaksound.runs.tasks.recordings import Recordings


@dataclass(frozen=True)
class Run:
    """What `train` and `score` are given."""

    name: str
    """The model's name, or its variant's."""
    registered: str
    """The name that its class is registered under."""
    settings: dict[str, Any]
    task: Recordings
    seed: int
    device: str
    axes: dict[str, int]
    """Where it lies in its study, as columns of a table."""
