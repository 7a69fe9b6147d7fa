"""Assign every recording to a set, for one fold or for the final model."""

from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.corpus.catalogue import Corpus
from weaksound.corpus.splits import split_corpus
from weaksound.pipeline.jobs import logged
from weaksound.tables import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    corpus = Corpus.load(Path(snakemake.input.recordings), Path(snakemake.input.corpus))
    name = snakemake.wildcards.split
    fold = None if name == "final" else int(name.removeprefix("fold"))
    split = split_corpus(
        corpus, fold=fold, parts=snakemake.params.parts, seed=snakemake.params.seed
    )
    write_table(Path(snakemake.output[0]), split)
