"""Tables, figures and pages, all below the study's own ``reports``."""

from weaksound.corpus.files import CorpusFiles
from weaksound.evaluation.findings import CLAIMS, Cell, testable
from weaksound.jobs.job import Job
from weaksound.study import plan
from weaksound.study.plan import RunKey
from weaksound.study.settings import Study
from weaksound.study.steps.naming import (
    picture_files,
    report_file,
    report_job,
    run_files,
    table_files,
    titles_of,
)

TABLES = (*plan.GRIDS, "scenes")
"""The tables with a row per run."""


def aggregate(study: Study, table: str) -> Job:
    """Gather the runs of one of `TABLES`."""
    summaries = run_files(study, _runs_of(study, table), "scores.json")
    return report_job(
        study, "tables:aggregate", {"summaries": summaries}, table=table_files(study, table)
    )


def summarise(study: Study, part: str) -> Job:
    """Gather both figures' runs of ``fold<n>`` or ``ovl<n>``."""
    only = RunKey.parse("", part).axes
    summaries = run_files(study, plan.figure_runs(study, **only), "scores.json")
    table = [study.folder / "summary" / f"{part}.{suffix}" for suffix in ("csv", "tex")]
    return report_job(study, "tables:aggregate", {"summaries": summaries}, table=table)


def bootstrap(study: Study, table: str) -> Job:
    """Put intervals on one of `TABLES`."""
    # Figure 2 gives each model its own n_tr, and compares across them.
    axes = {"scenes": [], "figure2": ["n_lbl", "n_ovl"]}.get(table, ["n_tr", "n_lbl", "n_ovl"])
    predictions = run_files(study, _runs_of(study, table), "predictions.csv")
    return report_job(
        study,
        "tables:intervals",
        {"predictions": predictions, "paired_on": axes, "seed": study.seed},
        cells=table_files(study, f"{table}_intervals"),
        differences=table_files(study, f"{table}_differences"),
    )


def claims(study: Study) -> Job:
    """Test the paper's findings, on those of the two figures' runs that bear on them."""
    runs: dict[Cell, list[RunKey]] = {}
    for run in plan.figure_runs(study):
        runs.setdefault(Cell(*(getattr(run, axis) for axis in Cell._fields)), []).append(run)
    registered = {model: study.registered(model) for model in study.models}
    tested = [own for claim in CLAIMS for own in testable(claim, runs, registered)]
    cells = sorted({cell for claim in tested for cell in (claim.cell, claim.baseline)})
    needed = [run for cell in cells for run in runs[cell]]
    arguments = {
        "predictions": run_files(study, needed, "predictions.csv"),
        "summaries": run_files(study, needed, "scores.json"),
        "registered": registered,
        "corpus": _mixed_title(study),
        "seed": study.seed,
    }
    return report_job(
        study,
        "tables:claims",
        arguments,
        table=table_files(study, "claims"),
        html=report_file(study, "claims.html"),
    )


def plot_figure(study: Study, figure: str) -> Job:
    """Draw Figure 1 or 2."""
    reference = [study.scenes.reference] if study.scenes.reference else []
    arguments = {
        "number": int(figure.removeprefix("figure")),
        "scores": report_file(study, f"{figure}.csv"),
        "intervals": report_file(study, f"{figure}_intervals.csv"),
        "reference": run_files(study, plan.fold_runs(study, "scenes", reference), "scores.json"),
        "corpus": _mixed_title(study),
        "titles": titles_of(study, study.models + reference),
    }
    vs_paper = table_files(study, f"{figure}_vs_paper") if study.is_nar else []
    return report_job(
        study,
        "figures:accuracy",
        arguments,
        picture=picture_files(study, figure),
        vs_paper=vs_paper,
    )


def plot_scenes(study: Study) -> Job:
    """Draw the single-label study."""
    models = study.scenes.models
    arguments = {
        "scores": report_file(study, "scenes.csv"),
        "intervals": report_file(study, "scenes_intervals.csv"),
        "predictions": run_files(study, _runs_of(study, "scenes"), "predictions.csv"),
        "models": run_files(study, [RunKey(model, 0) for model in models], "model.h5"),
        "corpus": study.title,
        "titles": titles_of(study, models),
    }
    return report_job(study, "figures:scenes", arguments, picture=picture_files(study, "scenes"))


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
        "easiest": run_files(study, easiest, "predictions.csv"),
        "with_atoms": drawn and drawn.folder(study) / "model.h5",
        "corpus": _mixed_title(study),
        "titles": titles_of(study, study.models),
    }
    return report_job(
        study,
        "figures:diagnostics",
        arguments,
        curves=report_file(study, "curves.png"),
        confusion=report_file(study, "confusion.png"),
        atoms=drawn and report_file(study, "atoms.png"),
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
        "results": [report_file(study, name) for name in names],
        "benchmarks": str(study.folder / "benchmarks"),
    }
    return report_job(
        study,
        "provenance:describe_study",
        arguments,
        tables=report_file(study, "tables.html"),
        provenance=report_file(study, "provenance.html"),
        costs=table_files(study, "costs"),
    )


def _runs_of(study: Study, table: str) -> list[RunKey]:
    if table == "scenes":
        return plan.fold_runs(study, "scenes", study.scenes.models)
    return plan.grid_runs(study, table)


def _mixed_title(study: Study) -> str:
    """Return the corpus's name, with the noise that its mixtures are given."""
    if (background := study.segments.background) is None:
        return study.title
    levels = " to ".join(f"{level:g}" for level in sorted(background.snr_db))
    return f"{study.title}, in noise at {levels} dB SNR"
