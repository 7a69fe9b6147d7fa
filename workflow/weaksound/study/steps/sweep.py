"""The reports of a sweep: the cells of ``comparison`` at each of its points."""

from weaksound.core.errors import InputError
from weaksound.paper.swept_run import SweptRun
from weaksound.study import plan
from weaksound.study.graph import sharing_of
from weaksound.study.job import Job
from weaksound.study.settings import Study, once_per_study
from weaksound.study.step import step
from weaksound.study.steps.naming import as_picture, as_table, mixed_title, titles_of
from weaksound.study.steps.runs import score
from weaksound.study.sweep import Point, as_cell, points_of, swept_keys


@step({"table": as_table("sweep")})
def aggregate_sweep(study: Study) -> Job:
    """Gather the runs of the sweep."""
    return Job("weaksound.paper.sweep_tables:aggregate", {"runs": _runs(study)})


@step({"cells": as_table("sweep_intervals"), "differences": as_table("sweep_differences")})
def bootstrap_sweep(study: Study) -> Job:
    """Put intervals on the sweep."""
    arguments = {"runs": _runs(study), "dimensions": swept_keys(study), "seed": study.seed}
    return Job("weaksound.paper.sweep_tables:intervals", arguments)


@step({"picture": as_picture("sweep")})
def plot_sweep(study: Study) -> Job:
    """Draw the sweep."""
    dimensions = swept_keys(study)
    arguments = {
        "runs": _runs(study),
        "intervals": bootstrap_sweep.file(study),
        "dimensions": dimensions,
        "measure": study.measure,
        "corpus": mixed_title(study, swept=[key for keys in dimensions for key in keys]),
        "titles": titles_of(study, study.models),
    }
    return Job(
        "weaksound.paper.sweep_figure:draw", arguments, along_with=[aggregate_sweep.file(study)]
    )


@once_per_study
def _runs(study: Study) -> list[SweptRun]:
    if not (points := points_of(study)):
        raise InputError("sweep: no setting is swept; write, say, sweep: {segments.events: [5, 8]}")
    runs = []
    for point in points:
        try:
            runs += _runs_at(study, point)
        except InputError as error:
            where = ", ".join(f"{key} {as_cell(value)}" for key, value in point.values.items())
            raise InputError(f"sweep: with {where}: {error}") from None
    return runs


def _runs_at(study: Study, point: Point) -> list[SweptRun]:
    values = {key: as_cell(value) for key, value in point.values.items()}
    runs = []
    for key in plan.grid_runs(point.study, "comparison"):
        files = score.files(point.study, key)
        summary = sharing_of(study).place(point.values, files["summary"])
        runs.append(SweptRun(values, summary, summary.with_name(files["table"].name)))
    return runs
