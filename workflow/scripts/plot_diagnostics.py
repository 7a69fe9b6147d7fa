"""Draw Figure 2's training curves, and the confusions and atoms of its easiest cell."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from weaksound.figures.diagnostics import plot_atoms, plot_confusions, plot_curves
from weaksound.figures.style import save
from weaksound.models.stored import StoredModel
from weaksound.pipeline.jobs import logged
from weaksound.tables import read_table, read_tables

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    corpus, runs = snakemake.params.title, pd.DataFrame(snakemake.params.runs)
    curves = [
        read_table(Path(path)).astype(float).assign(**run)
        for path, run in zip(snakemake.input.curves, snakemake.params.runs, strict=True)
    ]
    save(
        plot_curves(pd.concat(curves), f"{corpus}: every run of Figure 2"), snakemake.output.curves
    )

    n_lbl, n_ovl = runs["n_lbl"].max(), runs["n_ovl"].min()
    easiest = runs[(runs["n_lbl"] == n_lbl) & (runs["n_ovl"] == n_ovl)]
    title = f"{corpus}: {n_lbl} labels, {n_ovl}% overlap"
    predictions = read_tables(Path(snakemake.input.predictions[row]) for row in easiest.index)
    save(plot_confusions(predictions, title), snakemake.output.confusion)

    if path := snakemake.output.get("atoms"):
        row = easiest.index[easiest["model"] == "lrm_nmd"][0]
        model = StoredModel.load(Path(snakemake.input.models[row]))
        atoms = model.parts["lrm_nmd"].weights["atoms"]
        save(plot_atoms(atoms, model.classes, f"{title}, fold 0"), path)
