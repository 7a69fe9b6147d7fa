"""The figures. `titles` gives each model's name in print, and `corpus` the corpus's."""

from pathlib import Path
from typing import Any

import pandas as pd

from weaksound.core.clips import Array
from weaksound.core.storage import open_hdf5
from weaksound.core.tables import read_table
from weaksound.evaluation.results import read_runs, read_summaries, write_results
from weaksound.figures.style import save
from weaksound.models.stored import read_weights
from weaksound.paper.plots.accuracy import plot_accuracy
from weaksound.paper.plots.diagnostics import plot_atoms, plot_confusions, plot_curves
from weaksound.paper.plots.scenes import plot_scenes
from weaksound.paper.published import beside_paper, published


def accuracy(
    number: int,
    scores: Path,
    intervals: Path,
    reference: list[Path],
    *,
    measure: str,
    corpus: str,
    titles: dict[str, str],
    picture: list[Path],
    vs_paper: list[Path],
) -> None:
    """Draw Figure 1 or 2; with the paper's values, if there is a table `vs_paper` to write."""
    table, paper = read_table(scores), None
    if vs_paper:
        paper = published(number)
        write_results(vs_paper, beside_paper(table, paper))
        if number == 1:  # the paper's Figure 1 has no overlap
            paper = paper[paper["n_ovl"].isin(table["n_ovl"])]
    figure = plot_accuracy(
        _titled(table, titles),
        _titled(read_table(intervals), titles),
        "n_tr" if number == 1 else "n_ovl",
        corpus=corpus,
        measure=measure,
        reference=_titled(read_summaries(reference), titles) if reference else None,
        paper=None if paper is None else _titled(paper, titles),
    )
    save(figure, *picture)


def scenes(
    scores: Path,
    intervals: Path,
    predictions: list[Path],
    models: list[Path],
    *,
    corpus: str,
    titles: dict[str, str],
    picture: list[Path],
) -> None:
    """Draw the single-label study, with the dictionaries of those `models` that have one."""
    dictionaries: dict[str, Array] = {}
    for path in models:
        dictionaries |= read_weights(path, "dictionary")
    figure = plot_scenes(
        _titled(read_table(scores), titles),
        _titled(read_table(intervals), titles),
        _titled(read_runs(predictions), titles),
        {titles.get(name, name): value for name, value in dictionaries.items()},
        corpus=corpus,
    )
    save(figure, *picture)


def diagnostics(
    runs: list[dict[str, Any]],
    easiest: list[Path],
    with_atoms: Path | None,
    *,
    corpus: str,
    titles: dict[str, str],
    curves: Path,
    confusion: Path,
    atoms: Path | None,
) -> None:
    """Draw the `curve` of each run of Figure 2, and the `easiest` cell's confusions and atoms."""
    losses = pd.concat(read_table(run["curve"]).astype(float).assign(**run) for run in runs)
    save(plot_curves(_titled(losses, titles), f"{corpus}: every run of Figure 2"), curves)

    predictions = read_runs(easiest)
    title = "{}: {n_lbl} labels, {n_ovl}% overlap".format(corpus, **predictions.iloc[0])
    save(plot_confusions(_titled(predictions, titles), title), confusion)

    if with_atoms and atoms:
        (weights,) = read_weights(with_atoms, "atoms").values()
        with open_hdf5(with_atoms, "model") as file:
            classes = list(file["classes"].asstr())
        save(plot_atoms(weights, classes, f"{title}, fold 0"), atoms)


def _titled(table: pd.DataFrame, titles: dict[str, str]) -> pd.DataFrame:
    return table.assign(model=table["model"].map(lambda name: titles.get(name, name)))
