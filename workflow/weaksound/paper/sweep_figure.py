"""The figure of a sweep."""

from pathlib import Path

from weaksound.core.tables import read_table
from weaksound.evaluation.bootstrap import AXES
from weaksound.figures.style import save
from weaksound.paper.plots.sweep import plot_sweep
from weaksound.paper.sweep_tables import read_scores
from weaksound.paper.swept_run import SweptRun


def draw(
    runs: list[SweptRun],
    intervals: Path,
    dimensions: list[list[str]],
    *,
    measure: str,
    corpus: str,
    titles: dict[str, str],
    picture: list[Path],
) -> None:
    """Draw a measure against the first of the swept `dimensions`."""
    scores = read_scores(runs)
    scores["model"] = scores["model"].map(titles)
    # The intervals are in the order of the cells. Their table would turn a value 007 into 7.
    cells = scores[["model", *AXES, *runs[0].values]].drop_duplicates(ignore_index=True)
    cells = cells.join(read_table(intervals)[["accuracy", "low", "high"]])
    save(plot_sweep(scores, cells, dimensions, measure=measure, corpus=corpus), *picture)
