"""Draw the events of a fold's segments."""

from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.corpus.catalogue import Corpus
from weaksound.pipeline.jobs import logged
from weaksound.segments.draws import write_draws
from weaksound.settings.corpus import Limits
from weaksound.settings.signal import SegmentSettings
from weaksound.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    write_draws(
        Path(snakemake.output[0]),
        Corpus.load(Path(snakemake.input.recordings), Path(snakemake.input.corpus)),
        read_table(Path(snakemake.input.split)),
        SegmentSettings(**snakemake.params.segments),
        fold=int(snakemake.wildcards.fold),
        seed=snakemake.params.seed,
        max_hours=Limits(**snakemake.config["limits"]).mixture_hours,
    )
