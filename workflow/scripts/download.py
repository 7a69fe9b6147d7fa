"""Download or open an archive, and unpack its recordings."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.corpus.fetch import fetch
from weaksound.pipeline.jobs import logged
from weaksound.settings.corpus import CorpusSettings, Limits
from weaksound.storage import write_text

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    entry = CorpusSettings(**snakemake.params.entry)
    # Not a parameter, because raising a limit must not rerun a study.
    limit = Limits(**snakemake.config["limits"]).unpacked_gb
    sha256 = fetch(snakemake.params.name, entry, Path(snakemake.output.audio), max_gb=limit)
    receipt = {"source": entry.source, "sha256": sha256}
    write_text(Path(snakemake.output.receipt), json.dumps(receipt, indent=2))
