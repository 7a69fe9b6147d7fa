"""Gather the scores of runs into one table."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from weaksound.pipeline.jobs import logged
from weaksound.tables import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    rows = [json.loads(Path(path).read_bytes()) for path in snakemake.input]
    write_table(Path(snakemake.output[0]), pd.DataFrame(rows))
