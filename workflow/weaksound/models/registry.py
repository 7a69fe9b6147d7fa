"""How a model describes itself. Nothing here, or in a model's spec.py, imports its code."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from weaksound.core.registry import Registry
from weaksound.core.section import Section


@dataclass(frozen=True)
class Cost:
    """What to ask a scheduler for. Every further attempt doubles it, so a guess will do."""

    copies: float = 2
    """Of the training features, in memory."""
    seconds: float = 5
    """Per million frames seen, on a slow core."""
    seen: Callable[[Any, int], float] = lambda settings, clips: 10 * clips
    """The most clips seen in training, given the model's settings and the size of the set."""


@dataclass(frozen=True)
class Form:
    """The class that does a model's work on one task, and what it reads."""

    code: str | type | None
    features: str
    options: dict[str, Any] = field(default_factory=dict)
    """Settings of those features that the model chooses."""
    instead: str | None = None
    """If a kind of feature is registered under this name, it is read in their place."""
    cuda: bool = False
    cross_validates: bool = False
    """Whether its class is `calibrated`, so that its final model needs no folds to judge it."""
    streams: bool = False
    """Whether it reads one clip at a time, and takes `timed_labels` in place of excerpts."""
    name: str = ""
    """What it is called, where one entry stands for several models."""
    ignores: tuple[str, ...] = ()
    """The keys of the entry's settings that have no effect on it."""
    unlabelled: bool = False
    """Whether it is given `TrainingData.unlabelled`."""


@dataclass(frozen=True)
class Entry:
    """How to find, configure and feed one model."""

    title: str
    code: str | type | None
    """The class, or ``module:Class``. None for a fusion of the `models` in its settings."""
    settings: type[Section] = Section
    features: str = "mel"
    exemplars: Literal["required", "optional", "unused"] = "unused"
    cuda: bool = False
    section: str | None = None
    """The key of its settings, if that is not its name."""
    cost: Cost = Cost()
    min_bands: int = 1
    has_atoms: bool = False
    """Whether its weights hold (bands, classes + 1, frames) `atoms` for the report to draw."""
    form: Callable[[Any, bool], Form] | None = None
    """Where that depends on its settings, or on whether it trains on whole recordings."""
    unlabelled: bool = False
    """Whether it is given `TrainingData.unlabelled`."""

    def form_for(self, settings: Section, *, whole_recordings: bool) -> Form:
        """Return how it meets a task."""
        if self.form is None:
            return Form(self.code, self.features, cuda=self.cuda, unlabelled=self.unlabelled)
        return self.form(settings, whole_recordings)


MODELS: Registry[Entry] = Registry("model", "weaksound.models")
register_model = MODELS.register
