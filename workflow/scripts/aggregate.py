"""Gather the scores of runs into one table."""

import json
from pathlib import Path

import pandas as pd
from snakemake.script import snakemake

from weaksound.pipeline.jobs import logged
from weaksound.tables import write_table

with logged(snakemake.log[0]):
    rows = [json.loads(Path(path).read_bytes()) for path in snakemake.input]
    write_table(Path(snakemake.output[0]), pd.DataFrame(rows))
