"""The whole configuration, and the checks that span its blocks."""

import difflib
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, model_validator

from weaksound.models.registry import MODELS
from weaksound.models.settings import FusionSettings
from weaksound.settings.corpus import CorpusSettings, Limits
from weaksound.settings.section import Name, Percent, Section
from weaksound.settings.signal import CqtSettings, LabelSettings, MelSettings, SegmentSettings


def suggest(word: str, known: Iterable[str]) -> str:
    """Return the fix for a name that is not among `known`."""
    known = list(known)
    close = difflib.get_close_matches(word.strip().lower(), known, n=1)
    return f"did you mean '{close[0]}'?" if close else f"use one of {', '.join(known)}"


def _known_model(name: str, *others: str) -> str:
    if name not in (known := [*MODELS, *others]):
        raise ValueError(f"there is no model '{name}'; {suggest(name, known)}")
    return name


_T = TypeVar("_T")
# One value stands for a list of one, and a repeated value counts once.
Several = Annotated[
    list[_T],
    Field(min_length=1),
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
    AfterValidator(lambda values: list(dict.fromkeys(values))),
]
ModelName = Annotated[str, AfterValidator(lambda name: _known_model(name))]
ModelOrDefault = Annotated[str, AfterValidator(lambda name: _known_model(name, "default"))]


class Figure1(Section):
    """Accuracy against the number of training segments."""

    n_ovl: Percent
    n_lbl: Several[PositiveInt]
    n_tr: dict[ModelOrDefault, Several[PositiveInt]]


class Figure2(Section):
    """Accuracy against overlap."""

    n_ovl: Several[Percent]
    n_lbl: Several[PositiveInt]
    n_tr: dict[ModelOrDefault, PositiveInt]


class Comparison(Section):
    """Every model in the same cells."""

    n_ovl: Several[Percent]
    n_lbl: Several[PositiveInt]
    n_tr: Several[PositiveInt]


class Scenes(Section):
    """The single-label study."""

    models: Several[ModelName]
    reference: ModelName | None


class Study(Section):
    """Everything but the models' own blocks, which `load_settings` adds from the registry."""

    corpus: Name
    study: Name | None
    seed: int
    device: Literal["cpu", "cuda"]
    corpora: dict[Name, CorpusSettings]
    limits: Limits
    folds: Annotated[int, Field(ge=1, le=100)]
    segments: SegmentSettings
    labels: LabelSettings
    features: MelSettings
    cqt: CqtSettings
    models: Several[ModelName]
    figure1: Figure1
    figure2: Figure2
    comparison: Comparison
    scenes: Scenes

    @model_validator(mode="after")
    def _blocks_agree(self) -> Self:
        if self.corpus not in self.corpora:
            fix = suggest(self.corpus, self.corpora)
            raise ValueError(f"corpus: corpora has no entry '{self.corpus}'; {fix}")
        rate = self.features.sample_rate
        if rate is not None and self.features.fmax > rate / 2:
            raise ValueError(
                f"features.fmax: {self.features.fmax:g} Hz is above the Nyquist frequency of "
                f"features.sample_rate; set it to {rate / 2:g} or less"
            )
        plain = [name for name, entry in MODELS.items() if entry.code]
        for member in self.members("fusion"):
            if member not in plain:
                raise ValueError(f"fusion.models: cannot fuse '{member}'; {suggest(member, plain)}")
        return self

    @property
    def name(self) -> str:
        """The study's folder below ``results``."""
        return self.study or self.corpus

    @property
    def entry(self) -> CorpusSettings:
        """The active corpus."""
        return self.corpora[self.corpus]

    @property
    def title(self) -> str:
        """How figures name the corpus. Generated data always says so."""
        title = self.entry.title or self.corpus
        return (
            f"{title} (synthetic sounds, not recordings)" if self.entry.synthetic_takes else title
        )

    @property
    def is_nar(self) -> bool:
        """Whether the paper's values are comparable with this study's."""
        return self.corpus == "nar" and self.entry.counts is not None

    @property
    def fold_count(self) -> int:
        """How many folds run."""
        return self.entry.folds or self.folds

    @property
    def parts(self) -> int:
        """Into how many parts the corpus is cut: its official folds, or else at least quarters."""
        is_official = "(?P<fold>" in (self.entry.pattern or "")
        return self.fold_count if is_official else max(self.fold_count, 4)

    def settings_of(self, model: str) -> Section:
        """Return a model's block."""
        block: Section = getattr(self, MODELS[model].section or model)
        return block

    def members(self, model: str) -> list[str]:
        """Return the models that `model` fuses; none for an ordinary model."""
        block = self.settings_of(model)
        return list(dict.fromkeys(block.models)) if isinstance(block, FusionSettings) else []

    def feature_kinds(self, model: str) -> list[str]:
        """Return the kinds of feature that a model reads."""
        return sorted({MODELS[part].features for part in self.members(model) or [model]})

    def feature_spec(self, kind: str) -> dict[str, Any]:
        """Return all the settings that one kind of feature depends on."""
        if kind == "mel":
            return {"kind": kind} | self.features.model_dump()
        shared = self.features.model_dump(include={"fmax", "sample_rate"})
        return {"kind": kind} | shared | self.cqt.model_dump()

    def device_of(self, model: str) -> str:
        """Return where a model runs: on the chosen device if it can, else on the CPU."""
        parts = self.members(model) or [model]
        return self.device if any(MODELS[part].cuda for part in parts) else "cpu"
