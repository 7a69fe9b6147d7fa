"""How a kind of feature describes itself. Nothing here imports an extractor."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from weaksound.core.registry import Registry
from weaksound.core.section import Section


@dataclass(frozen=True)
class FeatureKind:
    """An `Extractor`'s class is called with its settings and its `shares` as keywords.

    So is an `Encoder`'s, but without the sample rate.
    """

    code: str | type
    """The class, or ``module:Class``."""
    settings: type[Section] = Section
    section: str | None = None
    """The key of its settings, if that is not its name."""
    shares: tuple[str, ...] = ("sample_rate",)
    """The keys that it also takes from the ``features`` block."""
    seconds: float = 300
    """Per 10,000 seconds of audio, on a slow core."""
    fetch: str | None = None
    """``module:function`` that returns the `weights` keyword, given a model's options."""
    cuda: bool = False
    """Whether it takes the keyword `device`."""
    fetch_reads: Callable[..., list[Path]] = lambda **options: []
    """Given the same options as `fetch`, the user's files that it reads."""


KINDS: Registry[FeatureKind] = Registry("kind of feature", "weaksound.features")
register_features = KINDS.register
