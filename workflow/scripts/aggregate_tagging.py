"""Sum up out-of-fold scores: precision per class, and tags that seem to be missing."""

from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.evaluation.tagging import precision_table, suspects
from weaksound.pipeline.jobs import logged
from weaksound.tables import read_tables, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    held_out = read_tables(map(Path, snakemake.input))
    precision = precision_table(held_out)
    write_table(Path(snakemake.output.precision), precision)
    write_table(Path(snakemake.output.suspects), suspects(held_out, precision))
