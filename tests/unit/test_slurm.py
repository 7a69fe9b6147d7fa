import pytest

from weaksound.study.slurm import job_states


@pytest.mark.parametrize(
    ("accounted", "queued", "state"),
    [
        (None, {"7": "RUNNING"}, "RUNNING"),
        ({"7": "TIMEOUT"}, {}, "TIMEOUT"),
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
