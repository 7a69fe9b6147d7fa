"""Copy the active study's reports to reports/."""

from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.core.logs import logged
from weaksound.study.publishing import publish

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    publish(Path(snakemake.input.report).parent, Path(snakemake.output[0]).parent)
