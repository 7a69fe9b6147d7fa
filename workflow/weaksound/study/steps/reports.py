"""Tables, figures and pages, all below the study's own ``reports``."""

from collections import Counter
from pathlib import Path
from typing import Any

from weaksound.corpus.files import CorpusFiles
from weaksound.evaluation.findings import CLAIMS, Cell
from weaksound.jobs.job import Job
from weaksound.study import plan
from weaksound.study.digests import logic_digest
from weaksound.study.plan import RunKey
from weaksound.study.settings import Study

TABLES = (*plan.GRIDS, "scenes")
"""The tables with a row per run."""


def aggregate(study: Study, table: str) -> Job:
    """Gather the runs of one of `TABLES`."""
    summaries = _files(study, _runs_of(study, table), "scores.json")
    return _job(study, "tables:aggregate", {"summaries": summaries}, table=_table(study, table))


def summarise(study: Study, part: str) -> Job:
    """Gather both figures' runs of ``fold<n>`` or ``ovl<n>``."""
    only = RunKey.parse("", part).axes
    summaries = _files(study, plan.figure_runs(study, **only), "scores.json")
    table = [study.folder / "summary" / f"{part}.{suffix}" for suffix in ("csv", "tex")]
    return _job(study, "tables:aggregate", {"summaries": summaries}, table=table)


def bootstrap(study: Study, table: str) -> Job:
    """Put intervals on one of `TABLES`."""
    # Figure 2 gives each model its own n_tr, and compares across them.
    axes = {"scenes": [], "figure2": ["n_lbl", "n_ovl"]}.get(table, ["n_tr", "n_lbl", "n_ovl"])
    predictions = _files(study, _runs_of(study, table), "predictions.csv")
    return _job(
        study,
        "tables:intervals",
        {"predictions": predictions, "paired_on": axes, "seed": study.seed},
        cells=_table(study, f"{table}_intervals"),
        differences=_table(study, f"{table}_differences"),
    )


def claims(study: Study) -> Job:
    """Test the paper's findings, on those of the two figures' runs that bear on them."""
    runs: dict[tuple[Any, ...], list[RunKey]] = {}
    for run in plan.figure_runs(study):
        runs.setdefault(tuple(getattr(run, axis) for axis in Cell._fields), []).append(run)
    pairs = [(c.cell, c.baseline) for c in CLAIMS if c.cell in runs and c.baseline in runs]
    needed = [
        run for cell in sorted({cell for pair in pairs for cell in pair}) for run in runs[cell]
    ]
    predictions = _files(study, needed, "predictions.csv")
    return _job(
        study,
        "tables:claims",
        {"predictions": predictions, "corpus": _mixed_title(study), "seed": study.seed},
        table=_table(study, "claims"),
        html=_report(study, "claims.html"),
    )


def aggregate_tagging(study: Study) -> Job:
    """Sum up a tagged corpus's out-of-fold scores."""
    held_out = _files(study, plan.fold_runs(study, "tagging", study.models), "held_out.csv")
    return _job(
        study,
        "tables:tagging",
        {"held_out": held_out},
        precision=_table(study, "tagging"),
        suspects=_report(study, "suspects.csv"),
    )


def plot_figure(study: Study, figure: str) -> Job:
    """Draw Figure 1 or 2."""
    reference = [study.scenes.reference] if study.scenes.reference else []
    arguments = {
        "number": int(figure.removeprefix("figure")),
        "scores": _report(study, f"{figure}.csv"),
        "reference": _files(study, plan.fold_runs(study, "scenes", reference), "scores.json"),
        "corpus": _mixed_title(study),
        "titles": _titles(study, study.models + reference),
    }
    vs_paper = _table(study, f"{figure}_vs_paper") if study.is_nar else []
    return _job(
        study, "figures:accuracy", arguments, picture=_picture(study, figure), vs_paper=vs_paper
    )


def plot_scenes(study: Study) -> Job:
    """Draw the single-label study."""
    models = study.scenes.models
    arguments = {
        "scores": _report(study, "scenes.csv"),
        "intervals": _report(study, "scenes_intervals.csv"),
        "predictions": _files(study, _runs_of(study, "scenes"), "predictions.csv"),
        "models": _files(study, [RunKey(model, 0) for model in models], "model.h5"),
        "corpus": study.title,
        "titles": _titles(study, models),
    }
    return _job(study, "figures:scenes", arguments, picture=_picture(study, "scenes"))


def plot_tagging(study: Study) -> Job:
    """Draw precision per class."""
    arguments = {
        "precision": _report(study, "tagging.csv"),
        "corpus": study.title,
        "titles": _titles(study, study.models),
    }
    return _job(study, "figures:tagging", arguments, picture=_picture(study, "tagging"))


def models_with_atoms(study: Study) -> list[str]:
    """Return those of the figures' models whose atoms can be drawn."""
    return [model for model in study.models if study.entry_of(model).has_atoms]


def plot_diagnostics(study: Study) -> Job:
    """Draw how Figure 2's runs went."""
    runs, cell = (
        plan.grid_runs(study, "figure2"),
        (max(study.figure2.n_lbl), min(study.figure2.n_ovl)),
    )
    easiest = [run for run in runs if (run.n_lbl, run.n_ovl) == cell]
    drawn = next((run for run in easiest if run.model in models_with_atoms(study)), None)
    arguments = {
        "runs": [
            {"model": run.model, **run.axes, "curve": run.folder(study) / "curve.csv"}
            for run in runs
        ],
        "easiest": _files(study, easiest, "predictions.csv"),
        "with_atoms": drawn and drawn.folder(study) / "model.h5",
        "corpus": _mixed_title(study),
        "titles": _titles(study, study.models),
    }
    return _job(
        study,
        "figures:diagnostics",
        arguments,
        curves=_report(study, "curves.png"),
        confusion=_report(study, "confusion.png"),
        atoms=drawn and _report(study, "atoms.png"),
    )


def describe_study(study: Study) -> Job:
    """Write the report's pages."""
    names = [
        f"{name}{end}.csv" for name in plan.FIGURES for end in ("_intervals", "_differences", "")
    ]
    arguments = {
        "title": _mixed_title(study),
        "settings": study.model_dump(mode="json"),
        "corpus": CorpusFiles.below(study.folder).description,
        "results": [_report(study, name) for name in names],
        "benchmarks": str(study.folder / "benchmarks"),
    }
    return _job(
        study,
        "provenance:describe_study",
        arguments,
        tables=_report(study, "tables.html"),
        provenance=_report(study, "provenance.html"),
        costs=_table(study, "costs"),
    )


def _job(study: Study, function: str, arguments: dict[str, Any], **outputs: Any) -> Job:
    function = f"weaksound.jobs.reports.{function}"
    return Job(function, study.folder, arguments, outputs, logic_digest(function))


def _runs_of(study: Study, table: str) -> list[RunKey]:
    if table == "scenes":
        return plan.fold_runs(study, "scenes", study.scenes.models)
    return plan.grid_runs(study, table)


def _files(study: Study, runs: list[RunKey], name: str) -> list[Path]:
    return [run.folder(study) / name for run in runs]


def _report(study: Study, name: str) -> Path:
    return study.folder / "reports" / name


def _table(study: Study, stem: str) -> list[Path]:
    return [_report(study, f"{stem}.csv"), _report(study, f"{stem}.tex")]


def _picture(study: Study, stem: str) -> list[Path]:
    return [_report(study, f"{stem}.pdf"), _report(study, f"{stem}.png")]


def _titles(study: Study, models: list[str]) -> dict[str, str]:
    """Return the models' names in print. Plots tell models apart by them, so none may repeat."""
    titles = {model: study.title_of(model) for model in models}
    counts = Counter(titles.values())
    return {m: title if counts[title] == 1 else f"{title} ({m})" for m, title in titles.items()}


def _mixed_title(study: Study) -> str:
    """Return the corpus's name, with the noise that its mixtures are given."""
    if (background := study.segments.background) is None:
        return study.title
    levels = " to ".join(f"{level:g}" for level in sorted(background.snr_db))
    return f"{study.title}, in noise at {levels} dB SNR"
