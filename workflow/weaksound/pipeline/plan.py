"""Which runs a target needs, and whether the settings allow them."""

from itertools import product
from typing import NamedTuple

from weaksound.errors import InputError
from weaksound.models.registry import MODELS
from weaksound.settings.study import Study

FIGURES = ("figure1", "figure2")
GRIDS = (*FIGURES, "comparison")
_CNN_MIN_BANDS = 30


class Run(NamedTuple):
    """One model trained on mixed segments."""

    model: str
    fold: int
    n_ovl: int
    n_lbl: int
    n_tr: int


def grid_runs(settings: Study, grid: str, **only: int) -> list[Run]:
    """Return the checked runs of one of `GRIDS`, perhaps only those of one fold or overlap."""
    block, runs = getattr(settings, grid), []
    for model in settings.models:
        sizes, size_key = block.n_tr, f"{grid}.n_tr"
        if isinstance(sizes, dict):
            sizes, size_key = sizes.get(model, sizes.get("default")), f"{size_key}.{model}"
        axes = range(settings.fold_count), _listed(block.n_ovl), block.n_lbl, _listed(sizes)
        for run in (Run(model, *cell) for cell in product(*axes)):
            if all(getattr(run, field) == value for field, value in only.items()):
                check_run(settings, run, label_key=f"{grid}.n_lbl", size_key=size_key)
                runs.append(run)
    return runs


def slice_runs(settings: Study, **only: int) -> list[Run]:
    """Return the runs of either figure that have one fold or one overlap."""
    runs = sorted({run for grid in FIGURES for run in grid_runs(settings, grid, **only)})
    if not runs:
        ((field, value),) = only.items()
        key = "folds" if field == "fold" else "figure2.n_ovl"
        raise InputError(
            f"{key}: no configured run has {field} {value}; extend it, or pick another"
        )
    return runs


def check_run(
    settings: Study, run: Run, *, label_key: str = "n_lbl", size_key: str = "n_tr"
) -> None:
    """Refuse a run that the settings cannot supply."""
    require_events(settings)
    check_model(settings, run.model, run.fold)
    events, pool = settings.segments.events, settings.segments.train
    if run.n_lbl > events:
        raise InputError(
            f"{label_key}: {run.n_lbl} is above the {events} events of a segment; "
            "lower it, or raise segments.events"
        )
    if run.n_tr > pool:
        raise InputError(
            f"{size_key}: {run.n_tr} is above the pool of {pool} segments; "
            "lower it, or raise segments.train"
        )


def check_model(settings: Study, model: str, fold: int = 0) -> None:
    """Refuse a model that this corpus, or these features, cannot feed."""
    if fold >= settings.fold_count:
        last = settings.fold_count - 1
        raise InputError(f"folds: there is no fold {fold}; choose 0 to {last}, or raise folds")
    entry = settings.entry
    for part in settings.members(model) or [model]:
        if MODELS[part].exemplars == "required" and entry.tags and not entry.exemplars:
            raise InputError(
                f"models: {part} needs one clean exemplar per class; give "
                f"corpora.{settings.corpus}.exemplars a folder, or set models: [mil]"
            )
        if part == "cnn" and settings.features.bands < _CNN_MIN_BANDS:
            raise InputError(f"features.bands: the CNN's pooling needs {_CNN_MIN_BANDS} or more")


def require_events(settings: Study) -> None:
    """Refuse a corpus of tagged recordings."""
    if settings.entry.tags:
        raise InputError(
            f"corpus: {settings.corpus} has tags, not one class per recording; "
            "ask for reports/tagging.pdf, or choose another corpus"
        )


def require_tags(settings: Study) -> None:
    """Refuse a corpus with no table of tags."""
    if not settings.entry.tags:
        raise InputError(
            f"corpora.{settings.corpus}.tags: this target needs a table of tags; "
            "give one, or ask for reports/scenes.pdf"
        )


def _listed(value: int | list[int]) -> list[int]:
    return value if isinstance(value, list) else [value]
