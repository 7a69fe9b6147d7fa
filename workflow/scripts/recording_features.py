"""Compute one kind of feature for every recording."""

from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.corpus.catalogue import Corpus
from weaksound.features.writing import write_recording_features
from weaksound.pipeline.jobs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    corpus = Corpus.load(Path(snakemake.input.recordings), Path(snakemake.input.corpus))
    write_recording_features(Path(snakemake.output[0]), corpus, snakemake.params.spec)
