"""Run the job that a rule was planned with."""

from typing import TYPE_CHECKING

from weaksound.core.logs import logged
from weaksound.core.short_lived import collect_garbage_rarely, keep_freed_memory, leaving_quickly
from weaksound.study.authorship import noting_reports

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

collect_garbage_rarely()
keep_freed_memory()
with leaving_quickly(), logged(snakemake.log[0]), noting_reports(snakemake.params.job):
    options = {"threads": snakemake.threads} if snakemake.threads > 1 else {}
    snakemake.params.job.execute(**options)
