"""List, label and check a corpus's recordings."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.corpus.index import index_corpus
from weaksound.pipeline.jobs import logged
from weaksound.settings.corpus import CorpusSettings, Limits

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    entry = CorpusSettings(**snakemake.params.entry)
    root = Path(snakemake.input.get("audio", entry.source)).expanduser().absolute()
    limit = Limits(**snakemake.config["limits"]).recording_minutes
    corpus = index_corpus(
        root, snakemake.params.name, entry, max_minutes=limit, threads=snakemake.threads
    )
    if receipt := snakemake.input.get("receipt"):
        corpus = replace(corpus, archive_sha256=json.loads(Path(receipt).read_bytes())["sha256"])
    corpus.save(Path(snakemake.output.recordings), Path(snakemake.output.corpus))
