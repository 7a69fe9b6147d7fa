"""Withhold labels, down to one label count."""

from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.pipeline.jobs import logged
from weaksound.segments.labels import write_labels

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    write_labels(
        Path(snakemake.output[0]),
        Path(snakemake.input[0]),
        omission=snakemake.params.omission,
        n_lbl=int(snakemake.wildcards.n_lbl),
        fold=int(snakemake.wildcards.fold),
        seed=snakemake.params.seed,
    )
