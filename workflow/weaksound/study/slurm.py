"""Keeping Snakemake's SLURM executor from waiting for ever.

It takes a job that its status command does not list to be still running. Without accounting,
``sacct`` lists nothing, and ``squeue`` forgets a job some minutes after its end. It also waits
for every preempted job, though only some clusters put those back in the queue.
"""

import shlex
from collections import Counter
from collections.abc import AsyncIterator
from typing import Any

_GONE = "UNKNOWN"
"""The executor then has Snakemake judge the job by its outputs, which are whole or absent."""
_PREEMPTED = "PREEMPTED"
_POLLS_TO_BE_SURE = 3
_QUERIES = ("query_job_status", "query_job_status_squeue", "query_job_status_sacct")
_CLUSTER_RESOURCES = ("cluster", "clusters", "slurm_cluster")


def job_states(
    active: list[str], accounted: dict[str, str] | None, queued: dict[str, str] | None
) -> dict[str, str]:
    """Combine both commands' answers; None is a command that failed."""
    # sacct says "CANCELLED by 1000", and the executor knows only the first word.
    accounted = {name: state.partition(" ")[0] for name, state in (accounted or {}).items()}
    if queued is None:  # the controller is busy, which says nothing about any job
        return {name: accounted[name] for name in active if name in accounted}
    # The waiting tasks of an array are listed as one job.
    waiting = {name.partition("_")[0] for name in queued if "[" in name}
    states = dict(queued)
    for name in active:
        if name not in queued and name.partition("_")[0] not in waiting:
            states[name] = accounted.get(name, _GONE)
    return states


class Doubts:
    """Holds back the states that may pass, until several polls in a row have given them."""

    def __init__(self) -> None:
        self._polls: Counter[str] = Counter()

    def settle(
        self, active: list[str], states: dict[str, str], *, has_queue: bool
    ) -> dict[str, str]:
        """Return the states to act on. The executor waits for a job that has none."""
        settled = dict(states)
        for name in active:
            state = states.get(name)
            if state not in (_GONE, _PREEMPTED):
                self._polls.pop(name, None)
                continue
            # Only the queue can say that a preempted job has not been put back in it.
            if has_queue:
                self._polls[name] += 1
            if self._polls[name] < _POLLS_TO_BE_SURE:
                del settled[name]
            elif state == _PREEMPTED:
                settled[name] = "CANCELLED"
        return settled


def end_forgotten_jobs() -> list[str]:
    """Have the executor ask `job_states`. It offers no hook for this, so its query is replaced.

    Return a line for the user if that cannot be done. The executor then stays as it is.
    """
    import snakemake_executor_plugin_slurm as plugin

    missing = [name for name in _QUERIES if not hasattr(plugin, name)]
    if not hasattr(plugin.Executor, "check_active_jobs"):
        missing.append("check_active_jobs")
    if missing:
        return [_without(missing[0])]
    check, query, doubts = plugin.Executor.check_active_jobs, plugin.query_job_status, Doubts()

    async def check_active_jobs(executor: Any, jobs: list[Any]) -> AsyncIterator[Any]:
        async def query_both(_command: str, logger: Any) -> tuple[dict[str, str], float]:
            states: dict[str, str] = {}
            total_seconds = 0.0
            # squeue lists only the cluster that it is given, and hides partitions by default.
            for cluster, active in _by_cluster(jobs).items():
                squeue = f"{plugin.query_job_status_squeue(executor.run_uuid)} --all"
                squeue += f" --clusters={shlex.quote(cluster)}" if cluster else ""
                queued, seconds = await query(squeue, logger)
                accounted = None
                if set(active) - set(queued or {}):
                    sacct = plugin.query_job_status_sacct(executor.run_uuid)
                    accounted, _ = await query(sacct, logger)
                found = job_states(active, accounted, queued)
                states |= doubts.settle(active, found, has_queue=queued is not None)
                total_seconds += seconds or 0
            return states, total_seconds

        if hasattr(executor, "run_uuid"):
            plugin.query_job_status = query_both
        else:
            executor.logger.warning(_without("run_uuid"))
            plugin.Executor.check_active_jobs = check
        async for job in check(executor, jobs):
            yield job

    plugin.Executor.check_active_jobs = check_active_jobs
    return []


def _without(name: str) -> str:
    return (
        f"Snakemake's SLURM plug-in has no {name}, so a job that SLURM forgets or preempts may be "
        "waited for without end; upgrade weaksound, or "
        "pip install 'snakemake-executor-plugin-slurm==2.8.*'"
    )


def _by_cluster(jobs: list[Any]) -> dict[str, list[str]]:
    """Return SLURM's ids of the jobs, by the cluster that they asked for; "" is the local one."""
    ids: dict[str, list[str]] = {}
    for submitted in jobs:
        named = filter(None, map(submitted.job.resources.get, _CLUSTER_RESOURCES))
        ids.setdefault(str(next(named, "")), []).append(submitted.external_jobid)
    return ids
