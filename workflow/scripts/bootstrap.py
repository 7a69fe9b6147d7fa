"""Put intervals on accuracies, and on the differences between models."""

from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.evaluation.bootstrap import bootstrap
from weaksound.pipeline.jobs import logged
from weaksound.seeds import derive_rng
from weaksound.tables import read_tables, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    predictions = read_tables(map(Path, snakemake.input))
    intervals, differences = bootstrap(
        predictions.assign(correct=predictions["label"] == predictions["predicted"]),
        paired_on=snakemake.params.paired_on,
        rng=derive_rng(snakemake.params.seed, "bootstrap"),
    )
    write_table(Path(snakemake.output.intervals), intervals)
    write_table(Path(snakemake.output.differences), differences)
