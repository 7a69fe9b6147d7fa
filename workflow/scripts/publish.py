"""Copy the active study's reports to reports/."""

from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.core.logs import logged
from weaksound.study.authorship import finished_reports
from weaksound.study.publishing import check_copy, publish

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    report, copy = Path(snakemake.input.report), Path(snakemake.output[0])
    check_copy(report, copy)
    sources = sorted({report, *finished_reports(report.parent)})
    publish(report.parent, sources, copy.parent)
