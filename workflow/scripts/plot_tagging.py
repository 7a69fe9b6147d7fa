"""Draw average precision per class and model."""

from pathlib import Path

from snakemake.script import snakemake

from weaksound.figures.style import save
from weaksound.figures.tagging import plot_tagging
from weaksound.pipeline.jobs import logged
from weaksound.tables import read_table

with logged(snakemake.log[0]):
    figure = plot_tagging(read_table(Path(snakemake.input[0])), corpus=snakemake.params.title)
    save(figure, snakemake.output.pdf, snakemake.output.png)
