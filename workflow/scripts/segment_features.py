"""Mix a fold's segments at one overlap, and compute one kind of feature."""

from pathlib import Path

from snakemake.script import snakemake

from weaksound.corpus.catalogue import Corpus
from weaksound.features.writing import write_segment_features
from weaksound.pipeline.jobs import logged

with logged(snakemake.log[0]):
    write_segment_features(
        Path(snakemake.output[0]),
        Corpus.load(Path(snakemake.input.recordings), Path(snakemake.input.corpus)),
        Path(snakemake.input.draws),
        snakemake.params.spec,
        overlap=int(snakemake.wildcards.n_ovl),
    )
