"""The whole configuration, and the checks that span its blocks."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, wraps
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar
from zoneinfo import available_timezones

from pydantic import (
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from weaksound.core.contents import digest_of
from weaksound.core.section import Listed, Name, Percent, Section, Several, Text, suggest
from weaksound.corpus.settings import CorpusSettings, Limits
from weaksound.features.mel.spec import MelSettings
from weaksound.features.registry import KINDS, FeatureKind
from weaksound.models.registry import MODELS, Entry, Form
from weaksound.paper.mixing.settings import LabelSettings, SegmentSettings
from weaksound.survey.calendar import Calendar

_T = TypeVar("_T")


class Figure1(Section):
    """Accuracy against the number of training segments."""

    n_ovl: Percent
    n_lbl: Several[PositiveInt]
    n_tr: dict[str, Several[PositiveInt]]


class Figure2(Section):
    """Accuracy against overlap."""

    n_ovl: Several[Percent]
    n_lbl: Several[PositiveInt]
    n_tr: dict[str, PositiveInt]


class Comparison(Section):
    """Every model in the same cells."""

    n_ovl: Several[Percent]
    n_lbl: Several[PositiveInt]
    n_tr: Several[PositiveInt]


class Scenes(Section):
    """The single-label study."""

    models: Several[str]
    reference: str | None


class Review(Section):
    """The size of the review page."""

    questions: Annotated[int, Field(ge=1, le=10_000)] = 100
    megabytes: Annotated[float, Field(ge=1, le=500)] = 25


_Threshold = Annotated[float, Field(gt=0, le=1)]


class Survey(Section):
    """How the archive is surveyed. The decoder's settings default to the model's own."""

    model: Text | None = None
    """One of the study's models, or the path of a stored one; by default the first of `models`."""
    threshold: _Threshold | dict[str, _Threshold] | None = None
    gap: NonNegativeFloat | None = None
    min_duration: NonNegativeFloat | None = None
    any_rate: bool = False
    clips: Annotated[int, Field(ge=1, le=10_000)] = 20
    forget: Listed[Text] = []
    """Folders or patterns below the archive, whose missing files are gone for good."""
    local_time: Text | None = None
    day_starts: Annotated[int, Field(ge=0, le=23)] = 0

    @field_validator("local_time")
    @classmethod
    def _is_a_place(cls, name: str | None) -> str | None:
        if name is None:
            return None
        places = {place.casefold(): place for place in available_timezones()}
        if (key := name.strip().replace(" ", "_").casefold()) not in places:
            raise ValueError(f"'{name}' is no time zone; write it like Europe/Madrid or UTC")
        return places[key]

    @property
    def calendar(self) -> Calendar:
        """The clock and the days of the reports."""
        return Calendar(self.local_time, self.day_starts)

    @property
    def decoding(self) -> dict[str, Any]:
        """What overrides the decoder's settings."""
        return self.model_dump(include={"threshold", "gap", "min_duration"})


class Audit(Section):
    """The size of the audit's page, and the precision that it finds thresholds for."""

    questions: Annotated[int, Field(ge=1, le=10_000)] = 100
    precision: _Threshold = 0.9


class Variant(Section):
    """A model, and the settings in which it differs from that model's block."""

    model_config = ConfigDict(extra="allow")
    model: str


class Study(Section):
    """Everything but the blocks of models and features, which `load_settings` adds."""

    corpus: Name
    study: Name | None
    seed: int
    device: Literal["cpu", "cuda"]
    gpu_partition: Text | None = None
    plugins: Listed[Text] = []
    corpora: dict[Name, CorpusSettings]
    limits: Limits
    folds: Annotated[int, Field(ge=1, le=100)]
    repeats: Annotated[int, Field(ge=1, le=100)] = 1
    segments: SegmentSettings
    labels: LabelSettings
    features: MelSettings
    models: Several[str] = []
    """`load_settings` fills it, if the user has not."""
    variants: dict[Name, Variant] = {}
    figure1: Figure1
    figure2: Figure2
    comparison: Comparison
    sweep: dict[str, Any] = {}
    """`sweep.points_of` checks it."""
    measure: Literal["accuracy", "mixture_map", "event_f1", "psds1", "psds2"] = "accuracy"
    scenes: Scenes
    review: Review = Review()
    survey: Survey = Survey()
    audit: Audit = Audit()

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
        # Some file systems would give names that differ only in case one folder.
        taken = {name.casefold() for name in (*MODELS, "default")}
        for name in self.variants:
            if name.casefold() in taken:
                raise ValueError(f"variants.{name}: this name is taken; choose another")
            taken.add(name.casefold())
        for key, name, known in self._model_mentions():
            if name not in known:
                raise ValueError(f"{key}: there is no model '{name}'; {suggest(name, known)}")
        return self

    def _model_mentions(self) -> Iterator[tuple[str, str, list[str]]]:
        """Yield each place that names a model: its key, the name, and the names that it takes."""
        for name, variant in self.variants.items():
            yield f"variants.{name}.model", variant.model, list(MODELS)
        lists = {"models": self.models, "scenes.models": self.scenes.models}
        lists["scenes.reference"] = [self.scenes.reference] if self.scenes.reference else []
        for key, names in lists.items():
            yield from ((key, name, self.model_names) for name in names)
        for key, sizes in (
            ("figure1.n_tr", self.figure1.n_tr),
            ("figure2.n_tr", self.figure2.n_tr),
        ):
            yield from ((key, name, [*self.model_names, "default"]) for name in sizes)

    @cached_property
    def remembered(self) -> dict[object, Any]:
        """What each function that is called `once_per_study` has returned."""
        return {}

    @property
    def name(self) -> str:
        """The study's name."""
        return self.study or self.corpus

    @property
    def folder(self) -> Path:
        """Where its results go."""
        return Path("results", self.name)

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
    def surveying(self) -> str:
        """The model that surveys and searches: its name, or the path of a stored one."""
        return self.survey.model or self.models[0]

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
        return self.fold_count if self.entry.has_official_folds else max(self.fold_count, 4)

    @property
    def model_names(self) -> list[str]:
        """Every registered model, and every variant."""
        return [*MODELS, *self.variants]

    def registered(self, model: str) -> str:
        """Return the registered model that a name stands for."""
        return self.variants[model].model if model in self.variants else model

    def entry_of(self, model: str) -> Entry:
        """Return how a model describes itself."""
        return MODELS[self.registered(model)]

    def title_of(self, model: str) -> str:
        """Return a model's name in print."""
        return model if model in self.variants else MODELS[model].title

    def settings_of(self, model: str) -> Section:
        """Return a model's block, with a variant's changes."""
        block: Section = getattr(self, self.entry_of(model).section or self.registered(model))
        if model not in self.variants:
            return block
        return block.model_validate(block.model_dump() | (self.variants[model].model_extra or {}))

    def members(self, model: str) -> list[str]:
        """Return the models that `model` fuses; none for an ordinary model."""
        if self.entry_of(model).code is not None:
            return []
        return list(dict.fromkeys(self.settings_of(model).model_dump()["models"]))

    def form_of(self, model: str, *, whole_recordings: bool) -> Form:
        """Return how a model meets a task."""
        settings = self.settings_of(model)
        form = self.entry_of(model).form_for(settings, whole_recordings=whole_recordings)
        if form.instead and form.instead in KINDS:
            return replace(form, features=form.instead, options={})
        return form

    def forms_behind(self, model: str, *, whole_recordings: bool) -> list[Form]:
        """Return the forms of a fusion's members, or a model's own."""
        names = self.members(model) or [model]
        return [self.form_of(name, whole_recordings=whole_recordings) for name in names]

    def feature_kinds(self, model: str, *, whole_recordings: bool) -> list[str]:
        """Return the names of the features that a model reads."""
        return sorted(
            set(map(_features_name, self.forms_behind(model, whole_recordings=whole_recordings)))
        )

    @cached_property
    def feature_forms(self) -> dict[str, Form]:
        """By its name, each set of features that can be asked for."""
        forms = [Form(None, name) for name, kind in KINDS.items() if not kind.fetch]
        for name, whole in product(self.model_names, (False, True)):
            forms.append(self.form_of(name, whole_recordings=whole))
        return {_features_name(form): form for form in forms}

    def kind_of(self, features: str) -> FeatureKind:
        """Return how the kind of some features describes itself."""
        return KINDS[self.feature_forms[features].features]

    def feature_spec(self, features: str) -> dict[str, Any]:
        """Return all the settings that some features depend on."""
        form, kind = self.feature_forms[features], self.kind_of(features)
        shared = self.features.model_dump(include={"sample_rate", *kind.shares})
        section = getattr(self, kind.section or form.features)
        of_kind: dict[str, Any] = section.model_dump(mode="json")
        return {"kind": form.features} | shared | of_kind | form.options

    def device_of(self, user: Form | FeatureKind) -> str:
        """Return where a model or an extractor runs: on the chosen device if it can."""
        return self.device if user.cuda else "cpu"


def once_per_study(function: Callable[[Study], _T]) -> Callable[[Study], _T]:
    """Remember a look at the user's files, so that all the jobs of one plan share it."""

    @wraps(function)
    def once(study: Study) -> _T:
        if once not in study.remembered:
            study.remembered[once] = function(study)
        found: _T = study.remembered[once]
        return found

    return once


def _features_name(form: Form) -> str:
    """Return the kind's name, with a digest of any options, so that each choice has its cache."""
    return f"{form.features}-{digest_of(form.options)[:8]}" if form.options else form.features
