"""Draw the single-label study."""

from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.clips import Array
from weaksound.figures.scenes import plot_scenes
from weaksound.figures.style import save
from weaksound.models.stored import read_weights
from weaksound.pipeline.jobs import logged
from weaksound.tables import read_table, read_tables

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    dictionaries: dict[str, Array] = {}
    for path in snakemake.input.models:
        dictionaries |= read_weights(Path(path), "dictionary")
    figure = plot_scenes(
        read_table(Path(snakemake.input.scores)),
        read_table(Path(snakemake.input.intervals)),
        read_tables(map(Path, snakemake.input.predictions)),
        dictionaries,
        corpus=snakemake.params.title,
    )
    save(figure, snakemake.output.pdf, snakemake.output.png)
