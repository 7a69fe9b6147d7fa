"""Tables, figures and pages, all below the study's own ``reports``."""

from weaksound.paper.findings import CLAIMS, Cell, testable
from weaksound.study import plan
from weaksound.study.job import Job
from weaksound.study.plan import RunKey
from weaksound.study.settings import Study
from weaksound.study.step import Outputs, step
from weaksound.study.steps.corpus import corpus_files
from weaksound.study.steps.naming import (
    as_picture,
    as_table,
    mixed_title,
    predictions_of,
    summaries_of,
    titles_of,
)
from weaksound.study.steps.runs import model_file, train

TABLES = (*plan.GRIDS, "scenes")
"""The tables with a row per run."""


@step({"table": as_table("{table}")})
def aggregate(study: Study, table: str) -> Job:
    """Gather the runs of one of `TABLES`."""
    summaries = summaries_of(study, _runs_of(study, table))
    return Job("weaksound.paper.tables:aggregate", {"summaries": summaries})


@step({"table": ["summary/{part}.csv", "summary/{part}.tex"]})
def summarise(study: Study, part: str) -> Job:
    """Gather both figures' runs of ``fold<n>`` or ``ovl<n>``."""
    only = RunKey.parse("", part).axes
    summaries = summaries_of(study, plan.figure_runs(study, **only))
    return Job("weaksound.paper.tables:aggregate", {"summaries": summaries})


@step({"cells": as_table("{table}_intervals"), "differences": as_table("{table}_differences")})
def bootstrap(study: Study, table: str) -> Job:
    """Put intervals on one of `TABLES`."""
    # Figure 2 gives each model its own n_tr, and compares across them.
    axes = {"scenes": [], "figure2": ["n_lbl", "n_ovl"]}.get(table, ["n_tr", "n_lbl", "n_ovl"])
    runs = _runs_of(study, table)
    arguments = {
        "predictions": predictions_of(study, runs),
        "summaries": summaries_of(study, runs),
        "paired_on": axes,
        "seed": study.seed,
    }
    return Job("weaksound.paper.tables:intervals", arguments)


@step({"table": as_table("claims"), "html": "reports/claims.html"})
def claims(study: Study) -> Job:
    """Test the paper's findings, on those of the two figures' runs that bear on them."""
    runs: dict[Cell, list[RunKey]] = {}
    for run in plan.figure_runs(study):
        runs.setdefault(Cell(*(getattr(run, axis) for axis in Cell._fields)), []).append(run)
    registered = {model: study.registered(model) for model in study.models}
    tested = [variant for claim in CLAIMS for variant in testable(claim, runs, registered)]
    cells = sorted({cell for claim in tested for cell in (claim.cell, claim.baseline)})
    needed = [run for cell in cells for run in runs[cell]]
    arguments = {
        "predictions": predictions_of(study, needed),
        "summaries": summaries_of(study, needed),
        "registered": registered,
        "corpus": mixed_title(study),
        "seed": study.seed,
    }
    return Job("weaksound.paper.tables:claims", arguments)


@step(
    lambda study: {
        "picture": as_picture("{figure}"),
        "vs_paper": as_table("{figure}_vs_paper") if study.is_nar else [],
    }
)
def plot_figure(study: Study, figure: str) -> Job:
    """Draw Figure 1 or 2."""
    reference = [study.scenes.reference] if study.scenes.reference else []
    arguments = {
        "number": int(figure.removeprefix("figure")),
        "scores": aggregate.file(study, figure),
        "intervals": bootstrap.file(study, figure),
        "reference": summaries_of(study, plan.fold_runs(study, "scenes", reference)),
        "measure": study.measure,
        "corpus": mixed_title(study),
        "titles": titles_of(study, study.models + reference),
    }
    return Job("weaksound.paper.figures:accuracy", arguments)


@step({"picture": as_picture("scenes")})
def plot_scenes(study: Study) -> Job:
    """Draw the single-label study."""
    models = study.scenes.models
    arguments = {
        "scores": aggregate.file(study, "scenes"),
        "intervals": bootstrap.file(study, "scenes"),
        "predictions": predictions_of(study, _runs_of(study, "scenes")),
        "models": [model_file(study, RunKey(model, 0)) for model in models],
        "corpus": study.title,
        "titles": titles_of(study, models),
    }
    return Job("weaksound.paper.figures:scenes", arguments)


def _diagnostics(study: Study) -> Outputs:
    has_atoms = any(study.entry_of(model).has_atoms for model in study.models)
    return {
        "curves": "reports/curves.png",
        "confusion": "reports/confusion.png",
        "atoms": "reports/atoms.png" if has_atoms else None,
    }


@step(_diagnostics)
def plot_diagnostics(study: Study) -> Job:
    """Draw how Figure 2's runs went."""
    runs = plan.grid_runs(study, "figure2")
    easiest_cell = max(study.figure2.n_lbl), min(study.figure2.n_ovl)
    easiest = [run for run in runs if (run.n_lbl, run.n_ovl) == easiest_cell]
    drawn = next((run for run in easiest if study.entry_of(run.model).has_atoms), None)
    arguments = {
        "runs": [
            {"model": run.model, **run.axes, "curve": train.files(study, run)["curve"]}
            for run in runs
        ],
        "easiest": predictions_of(study, easiest),
        "with_atoms": drawn and model_file(study, drawn),
        "corpus": mixed_title(study),
        "titles": titles_of(study, study.models),
    }
    return Job("weaksound.paper.figures:diagnostics", arguments)


@step(
    {
        "tables": "reports/tables.html",
        "provenance": "reports/provenance.html",
        "costs": as_table("costs"),
    }
)
def describe_study(study: Study) -> Job:
    """Write the report's pages."""
    results = []
    for figure in plan.FIGURES:
        results += [csv for csv, _ in bootstrap.files(study, figure).values()]
        results.append(aggregate.file(study, figure))
    arguments = {
        "title": mixed_title(study),
        "settings": study.model_dump(mode="json"),
        "corpus": corpus_files(study).description,
        "results": results,
        "benchmarks": str(study.folder / "benchmarks"),
    }
    return Job("weaksound.paper.provenance:describe_study", arguments)


def _runs_of(study: Study, table: str) -> list[RunKey]:
    if table == "scenes":
        return plan.fold_runs(study, "scenes", study.scenes.models)
    return plan.grid_runs(study, table)
