"""Draw average precision per class and model."""

from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.figures.style import save
from weaksound.figures.tagging import plot_tagging
from weaksound.pipeline.jobs import logged
from weaksound.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    figure = plot_tagging(read_table(Path(snakemake.input[0])), corpus=snakemake.params.title)
    save(figure, snakemake.output.pdf, snakemake.output.png)
