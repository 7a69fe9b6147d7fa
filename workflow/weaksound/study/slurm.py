"""Keeping Snakemake's SLURM executor from waiting for ever.

It takes a job that its status command does not list to be still running. Without accounting,
``sacct`` lists nothing, and ``squeue`` forgets a job some minutes after its end.
"""

from collections.abc import AsyncIterator
from typing import Any

_GONE = "UNKNOWN"
"""The executor then has Snakemake judge the job by its outputs, which are whole or absent."""


def job_states(
    active: list[str], accounted: dict[str, str] | None, queued: dict[str, str] | None
) -> dict[str, str]:
    """Combine both commands' answers; None is a command that failed."""
    if queued is None:  # the controller is busy, which says nothing about any job
        return accounted or {}
    # The waiting tasks of an array are listed as one job.
    waiting = {name.partition("_")[0] for name in queued if "[" in name}
    states = dict(queued)
    for name in active:
        if name not in queued and name.partition("_")[0] not in waiting:
            states[name] = (accounted or {}).get(name, _GONE)
    return states


def end_forgotten_jobs() -> None:
    """Have the executor ask `job_states`. It offers no hook for this, so its query is replaced."""
    import snakemake_executor_plugin_slurm as plugin

    check, query = plugin.Executor.check_active_jobs, plugin.query_job_status

    async def check_active_jobs(executor: Any, jobs: list[Any]) -> AsyncIterator[Any]:
        async def query_both(_command: str, logger: Any) -> tuple[dict[str, str], float]:
            active = [job.external_jobid for job in jobs]
            queued, seconds = await query(plugin.query_job_status_squeue(executor.run_uuid), logger)
            accounted = None
            if set(active) - set(queued or {}):
                accounted, _ = await query(plugin.query_job_status_sacct(executor.run_uuid), logger)
            return job_states(active, accounted, queued), seconds or 0

        plugin.query_job_status = query_both
        async for job in check(executor, jobs):
            yield job

    plugin.Executor.check_active_jobs = check_active_jobs
