import asyncio
from types import SimpleNamespace

import pytest
import snakemake_executor_plugin_slurm as plugin

from weaksound.study.slurm import end_forgotten_jobs, job_states


@pytest.mark.parametrize(
    ("accounted", "queued", "state"),
    [
        (None, {"7": "RUNNING"}, "RUNNING"),
        ({"7": "TIMEOUT"}, {}, "TIMEOUT"),
        ({"7": "CANCELLED by 1000"}, {}, "CANCELLED"),
        ({"7": "CANCELLED by 1000"}, None, "CANCELLED"),
        (None, {"8": "RUNNING"}, "UNKNOWN"),
        ({}, {}, "UNKNOWN"),
        ({"7": "COMPLETED"}, None, "COMPLETED"),
        (None, None, None),
    ],
)
def test_a_job_is_gone_only_if_the_queue_answers_and_nothing_lists_it(accounted, queued, state):
    assert job_states(["7"], accounted, queued).get("7") == state


def test_a_waiting_task_of_an_array_is_not_gone():
    assert "7_3" not in job_states(["7_3"], None, {"7_[2-9]": "PENDING"})


def test_a_job_on_another_cluster_is_looked_for_there_while_sacct_lags(monkeypatch):
    async def query(command, logger):
        if command.startswith("sacct"):
            return {}, 0
        return ({"7": "RUNNING"} if "--clusters=far" in command else {"8": "PENDING"}), 0

    async def check(executor, jobs):
        yield (await plugin.query_job_status("", None))[0]

    async def states():
        jobs = [
            SimpleNamespace(external_jobid=number, job=SimpleNamespace(resources=resources))
            for number, resources in (("7", {"clusters": "far"}), ("8", {}), ("9", {}))
        ]
        return await anext(plugin.Executor.check_active_jobs(SimpleNamespace(run_uuid="x"), jobs))

    monkeypatch.setattr(plugin, "query_job_status", query)
    monkeypatch.setattr(plugin.Executor, "check_active_jobs", check)
    end_forgotten_jobs()
    assert asyncio.run(states()) == {"7": "RUNNING", "8": "PENDING", "9": "UNKNOWN"}
