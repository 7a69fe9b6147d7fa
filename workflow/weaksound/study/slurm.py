"""Keeping Snakemake's SLURM executor from waiting for ever.

It takes a job that its status command does not list to be still running. Without accounting,
``sacct`` lists nothing, and ``squeue`` forgets a job some minutes after its end.
"""

import shlex
from collections.abc import AsyncIterator
from typing import Any

_GONE = "UNKNOWN"
"""The executor then has Snakemake judge the job by its outputs, which are whole or absent."""
_CLUSTER_RESOURCES = ("cluster", "clusters", "slurm_cluster")


def job_states(
    active: list[str], accounted: dict[str, str] | None, queued: dict[str, str] | None
) -> dict[str, str]:
    """Combine both commands' answers; None is a command that failed."""
    # sacct says "CANCELLED by 1000", and the executor knows only the first word.
    accounted = {name: state.partition(" ")[0] for name, state in (accounted or {}).items()}
    if queued is None:  # the controller is busy, which says nothing about any job
        return accounted
    # The waiting tasks of an array are listed as one job.
    waiting = {name.partition("_")[0] for name in queued if "[" in name}
    states = dict(queued)
    for name in active:
        if name not in queued and name.partition("_")[0] not in waiting:
            states[name] = accounted.get(name, _GONE)
    return states


def end_forgotten_jobs() -> None:
    """Have the executor ask `job_states`. It offers no hook for this, so its query is replaced."""
    import snakemake_executor_plugin_slurm as plugin

    check, query = plugin.Executor.check_active_jobs, plugin.query_job_status

    async def check_active_jobs(executor: Any, jobs: list[Any]) -> AsyncIterator[Any]:
        async def query_both(_command: str, logger: Any) -> tuple[dict[str, str], float]:
            states: dict[str, str] = {}
            total_seconds = 0.0
            # squeue lists only the cluster that it is asked about.
            for cluster, active in _by_cluster(jobs).items():
                squeue = plugin.query_job_status_squeue(executor.run_uuid)
                squeue += f" --clusters={shlex.quote(cluster)}" if cluster else ""
                queued, seconds = await query(squeue, logger)
                accounted = None
                if set(active) - set(queued or {}):
                    sacct = plugin.query_job_status_sacct(executor.run_uuid)
                    accounted, _ = await query(sacct, logger)
                states |= job_states(active, accounted, queued)
                total_seconds += seconds or 0
            return states, total_seconds

        plugin.query_job_status = query_both
        async for job in check(executor, jobs):
            yield job

    plugin.Executor.check_active_jobs = check_active_jobs


def _by_cluster(jobs: list[Any]) -> dict[str, list[str]]:
    """Return SLURM's ids of the jobs, by the cluster that they asked for; "" is the local one."""
    ids: dict[str, list[str]] = {}
    for own in jobs:
        named = filter(None, map(own.job.resources.get, _CLUSTER_RESOURCES))
        ids.setdefault(str(next(named, "")), []).append(own.external_jobid)
    return ids
