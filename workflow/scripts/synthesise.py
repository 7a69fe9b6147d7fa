"""Generate the built-in corpus."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.corpus.synthetic import write_synthetic
from weaksound.pipeline.jobs import logged
from weaksound.storage import staged_folder, write_text

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    with staged_folder(Path(snakemake.output.audio)) as folder:
        write_synthetic(folder, snakemake.params.takes)
    write_text(Path(snakemake.output.receipt), json.dumps({"source": "synthetic", "sha256": None}))
