"""Score every class in each of a fold's test recordings."""

from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.corpus.catalogue import Corpus
from weaksound.evaluation.scoring import tag_test_recordings
from weaksound.features.reading import by_kind
from weaksound.models.stored import StoredModel
from weaksound.pipeline.jobs import logged
from weaksound.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    model = StoredModel.load(Path(snakemake.input.model))
    table = tag_test_recordings(
        model,
        Corpus.load(Path(snakemake.input.recordings), Path(snakemake.input.corpus)),
        by_kind(snakemake.input.features),
        read_table(Path(snakemake.input.split)),
    )
    write_table(
        Path(snakemake.output[0]), table.assign(model=model.name, fold=snakemake.wildcards.fold)
    )
