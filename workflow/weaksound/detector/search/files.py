"""What planning hands to the jobs of a search. It imports this, so this stays light."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weaksound.corpus.files import CorpusFiles
from weaksound.store.axes import AxesFiles


@dataclass(frozen=True)
class Untrained:
    """A linear model that has axes, and no class yet."""

    name: str
    registered: str
    settings: dict[str, Any]
    kind: str
    axes: AxesFiles


@dataclass(frozen=True)
class CorpusAudio:
    """A corpus, and its features."""

    files: CorpusFiles
    features: Path


@dataclass(frozen=True)
class Exemplars:
    """The class of each exemplar by its file, and the shard of their vectors."""

    classes: dict[str, str]
    receipt: Path


@dataclass(frozen=True)
class SearchFiles:
    """What the jobs of one model's search have written."""

    model: Path
    taught: Path
    hits: list[Path]
