"""Write the report's pages: tables, run times, settings and versions."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.pipeline.jobs import logged
from weaksound.pipeline.summary import cost_table, page, versions
from weaksound.storage import write_text
from weaksound.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    title = snakemake.params.title
    tables = {Path(path).name: read_table(Path(path)) for path in snakemake.input.tables}
    write_text(Path(snakemake.output.tables), page(title, tables))

    costs = cost_table(Path(snakemake.params.benchmarks))
    write_table(Path(snakemake.output.costs), costs)
    sections = {
        "Run times": costs,
        "Package versions": versions(),
        "Corpus": json.loads(Path(snakemake.input.corpus).read_bytes()),
        "Settings": json.loads(snakemake.params.settings),
    }
    write_text(Path(snakemake.output.provenance), page(title, sections))
