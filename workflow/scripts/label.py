"""Withhold labels, down to one label count."""

from pathlib import Path

from snakemake.script import snakemake

from weaksound.pipeline.jobs import logged
from weaksound.segments.labels import write_labels

with logged(snakemake.log[0]):
    write_labels(
        Path(snakemake.output[0]),
        Path(snakemake.input[0]),
        omission=snakemake.params.omission,
        n_lbl=int(snakemake.wildcards.n_lbl),
        fold=int(snakemake.wildcards.fold),
        seed=snakemake.params.seed,
    )
