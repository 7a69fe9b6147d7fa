"""Mix a fold's segments at one overlap, and compute one kind of feature."""

from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.corpus.catalogue import Corpus
from weaksound.features.writing import write_segment_features
from weaksound.pipeline.jobs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    write_segment_features(
        Path(snakemake.output[0]),
        Corpus.load(Path(snakemake.input.recordings), Path(snakemake.input.corpus)),
        Path(snakemake.input.draws),
        snakemake.params.spec,
        overlap=int(snakemake.wildcards.n_ovl),
    )
