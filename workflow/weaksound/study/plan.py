"""Which runs a target needs, and whether the settings allow them."""

import re
from itertools import product
from pathlib import Path
from typing import NamedTuple

from weaksound.core.errors import InputError
from weaksound.models.cnn.spec import CnnSettings
from weaksound.study.settings import Study

FIGURES = ("figure1", "figure2")
GRIDS = (*FIGURES, "comparison")
_NUMBER = r"[1-9]\d*"
PLACE = rf"fold(0|{_NUMBER})(/ovl(100|[1-9]?\d)/lbl{_NUMBER}/tr{_NUMBER})?(/repeat{_NUMBER})?"
"""A run's path below its model's folder."""
RUN_FOLDER = "{task}/{model}/{place}"
_FOLDERS = {"fold": "fold", "n_ovl": "ovl", "n_lbl": "lbl", "n_tr": "tr", "repeat": "repeat"}


class RunKey(NamedTuple):
    """One trained model: on a cell's mixtures or on whole recordings; final if it has no fold."""

    model: str
    fold: int | None = None
    n_ovl: int | None = None
    n_lbl: int | None = None
    n_tr: int | None = None
    repeat: int | None = None
    """None for the first."""

    @classmethod
    def parse(cls, model: str, place: str = "") -> "RunKey":
        """Read a path that matches `PLACE`."""
        numbers = {word: int(number) for word, number in re.findall(r"([a-z]+)(\d+)", place)}
        return cls(model, *(numbers.get(word) for word in _FOLDERS.values()))

    @property
    def axes(self) -> dict[str, int]:
        """The numbers that it has, in the order of the tables' columns."""
        values = (
            (name, getattr(self, name)) for name in ("fold", "n_tr", "n_lbl", "n_ovl", "repeat")
        )
        return {name: value for name, value in values if value is not None}

    @property
    def whole_recordings(self) -> bool:
        """Whether it trains on the recordings as they are."""
        return self.n_tr is None

    def wildcards(self, study: Study) -> dict[str, str]:
        """Return the parts of `RUN_FOLDER`."""
        axes = self.axes
        place = "/".join(f"{word}{axes[name]}" for name, word in _FOLDERS.items() if name in axes)
        task = "runs" if self.n_tr else whole_task(study)
        return {"task": task, "model": self.model, "place": place}

    def folder(self, study: Study) -> Path:
        """Return where the files of a fold's run go."""
        return study.folder / RUN_FOLDER.format_map(self.wildcards(study))


def whole_task(study: Study) -> str:
    """Return the folder of the study's runs on whole recordings."""
    return "tagging" if study.entry.is_tagged else "scenes"


def grid_runs(study: Study, grid: str, **only: int) -> list[RunKey]:
    """Return the checked runs of one of `GRIDS`, perhaps only those of one fold or overlap."""
    block, runs = getattr(study, grid), []
    for model in study.models:
        sizes, size_key = block.n_tr, f"{grid}.n_tr"
        if isinstance(sizes, dict):
            name = next(n for n in _size_names(study, model) if n in sizes)
            sizes, size_key = sizes[name], f"{size_key}.{name}"
        axes = range(study.fold_count), _listed(block.n_ovl), block.n_lbl, _listed(sizes)
        for run in (RunKey(model, *cell) for cell in product(*axes, _repeats(study))):
            if all(getattr(run, field) == value for field, value in only.items()):
                check_run(study, run, label_key=f"{grid}.n_lbl", size_key=size_key)
                runs.append(run)
    return runs


def _size_names(study: Study, model: str) -> list[str]:
    """Return the keys of `n_tr` that may stand for a model, the nearest first."""
    # A plug-in's settings show what it derives from, even if its class is not imported yet.
    is_cnn = issubclass(study.entry_of(model).settings, CnnSettings)
    return [model, study.registered(model), *(["cnn"] if is_cnn else []), "default"]


def segment_counts(study: Study, run: RunKey) -> tuple[int, int]:
    """Return how many labelled and unlabelled segments a run's model is given."""
    labelled, unlabelled = study.labels.counts(run.n_tr or 0)
    asks = study.form_of(run.model, whole_recordings=run.whole_recordings).unlabelled
    return labelled, unlabelled if asks else 0


def figure_runs(study: Study, **only: int) -> list[RunKey]:
    """Return the runs of either figure, perhaps only those of one fold or overlap."""
    runs = {run for grid in FIGURES for run in grid_runs(study, grid, **only)}
    if not runs:
        ((field, value),) = only.items()
        key = "folds" if field == "fold" else "figure2.n_ovl"
        raise InputError(
            f"{key}: no configured run has {field} {value}; extend it, or pick another"
        )
    return sorted(runs, key=lambda run: (*run[:-1], run.repeat or 0))


def fold_runs(study: Study, task: str, models: list[str]) -> list[RunKey]:
    """Return the checked runs of the study on whole recordings: `scenes` or `tagging`."""
    (require_tags if task == "tagging" else require_events)(study)
    cells = product(models, range(study.fold_count), _repeats(study))
    runs = [RunKey(model, fold, repeat=repeat) for model, fold, repeat in cells]
    for run in runs:
        check_run(study, run)
    return runs


def check_run(
    study: Study, run: RunKey, *, label_key: str = "n_lbl", size_key: str = "n_tr"
) -> None:
    """Refuse a run that the settings cannot supply."""
    if run.n_tr:
        require_events(study)
    if (run.fold or 0) >= study.fold_count:
        last = study.fold_count - 1
        raise InputError(f"folds: there is no fold {run.fold}; choose 0 to {last}, or raise folds")
    for name in study.members(run.model) or [run.model]:
        _check_needs(study, name)
    events, pool = study.segments.events, study.segments.train
    if (run.n_lbl or 0) > events:
        raise InputError(
            f"{label_key}: {run.n_lbl} is above the {events} events of a segment; "
            "lower it, or raise segments.events"
        )
    if (run.n_tr or 0) > pool:
        raise InputError(
            f"{size_key}: {run.n_tr} is above the pool of {pool} segments; "
            "lower it, or raise segments.train"
        )
    if run.n_tr and not segment_counts(study, run)[0]:
        raise InputError(
            f"labels.unlabelled: {study.labels.unlabelled:g} leaves none of {run.n_tr} segments "
            f"labelled; lower it, or raise {size_key}"
        )


def _check_needs(study: Study, model: str) -> None:
    entry, corpus = study.entry_of(model), study.entry
    if entry.exemplars == "required" and corpus.is_tagged and not corpus.exemplars:
        raise InputError(
            f"models: {model} needs one clean exemplar per class; give "
            f"corpora.{study.corpus}.exemplars a folder, or choose other models"
        )
    if study.features.bands < entry.min_bands:
        raise InputError(f"features.bands: {model} needs {entry.min_bands} or more")


def require_events(study: Study) -> None:
    """Refuse a corpus of tagged recordings."""
    if study.entry.is_tagged:
        raise InputError(
            f"corpus: {study.corpus} has tags, not one class per recording; "
            "ask for reports/tagging.pdf, or choose another corpus"
        )


def require_tags(study: Study) -> None:
    """Refuse a corpus with no table of tags."""
    if not study.entry.is_tagged:
        raise InputError(
            f"corpora.{study.corpus}.tags: this target needs a table of tags; "
            "give one, or ask for reports/scenes.pdf"
        )


def _repeats(study: Study) -> list[int | None]:
    return [None, *range(1, study.repeats)]


def _listed(value: int | list[int]) -> list[int]:
    return value if isinstance(value, list) else [value]
