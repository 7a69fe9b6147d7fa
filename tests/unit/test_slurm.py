import asyncio
import contextlib
from types import SimpleNamespace
from unittest.mock import MagicMock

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


@pytest.fixture
def restored(monkeypatch):
    """Put back, after the test, what is replaced in the plug-in."""
    monkeypatch.setattr(plugin, "query_job_status", plugin.query_job_status)
    monkeypatch.setattr(plugin.Executor, "check_active_jobs", plugin.Executor.check_active_jobs)


@pytest.fixture
def follow(restored, monkeypatch):
    """Return what the real executor makes of job 7, poll by poll.

    Each poll is the job's state in squeue and in sacct: "" if unlisted, None if the command fails.
    """
    monkeypatch.setattr(plugin, "get_min_job_age", lambda: 300)
    monkeypatch.setattr(plugin, "is_query_tool_available", lambda name: False)

    def follow(*polls, listed_with="squeue", resources=None):
        executor = MagicMock(run_uuid="x", next_seconds_between_status_checks=1)
        executor.configure_mock(_status_query_calls=0, _status_query_total_seconds=0)
        executor.configure_mock(_status_query_min_seconds=0, _status_query_max_seconds=0)
        executor.status_rate_limiter = contextlib.nullcontext()
        executor.workflow.executor_settings = MagicMock(
            status_attempts=5, init_seconds_before_status_checks=1
        )
        job = SimpleNamespace(
            external_jobid="7", job=SimpleNamespace(resources=resources or {}), aux=MagicMock()
        )

        async def query(command, logger):
            state = queued if listed_with in command.split() else ""
            state = accounted if command.startswith("sacct") else state
            return (None, None) if state is None else ({"7": state} if state else {}, 0)

        async def poll():
            if [_ async for _ in plugin.Executor.check_active_jobs(executor, [job])]:
                return "waits"
            return "fails" if executor.report_job_error.called else "ends"

        plugin.query_job_status = query
        assert end_forgotten_jobs() == []
        outcomes = []
        for queued, accounted in polls:  # noqa: B007
            outcomes.append(asyncio.run(poll()))
        return outcomes

    return follow


def test_a_job_on_another_cluster_is_looked_for_there_while_sacct_lags(follow):
    polls = [("RUNNING", "")] * 4
    outcomes = follow(*polls, listed_with="--clusters=far", resources={"clusters": "far"})
    assert outcomes == ["waits"] * 4


def test_a_job_in_a_hidden_partition_runs_on_while_sacct_fails(follow):
    polls = [("RUNNING", None)] * 4
    assert follow(*polls, ("COMPLETED", None), listed_with="--all") == ["waits"] * 4 + ["ends"]


def test_a_job_is_judged_by_its_outputs_only_once_it_stays_unlisted(follow):
    lapse, gone = [("", None), ("", None), ("", "RUNNING")], [("", None)] * 3
    assert follow(*lapse, *gone) == ["waits"] * 5 + ["ends"]


@pytest.mark.parametrize("queued", ["PREEMPTED", ""])
def test_a_preempted_job_that_is_not_requeued_fails(follow, queued):
    assert follow(*[(queued, "PREEMPTED")] * 3) == ["waits", "waits", "fails"]


def test_a_preempted_job_that_is_requeued_goes_on(follow):
    states = ["PREEMPTED", None, None, None, "PENDING", "RUNNING"] * 3 + ["COMPLETED"]
    assert follow(*[(state, "PREEMPTED") for state in states]) == ["waits"] * 18 + ["ends"]


@pytest.mark.parametrize("name", ["query_job_status", "query_job_status_sacct"])
def test_a_plugin_that_has_changed_is_left_as_it_is_with_a_warning(restored, monkeypatch, name):
    before = plugin.Executor.check_active_jobs
    monkeypatch.delattr(plugin, name)
    (warning,) = end_forgotten_jobs()
    assert f"has no {name}," in warning
    assert plugin.Executor.check_active_jobs is before
