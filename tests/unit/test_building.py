"""Which of Snakemake's locks the listener's server may take away."""

import os
import sys
from pathlib import Path

import pytest

from weaksound.server.building import build
from weaksound.study.launch import Launch

RECORDING_CALLS = "import sys; print(sys.argv[1], file=open('calls', 'a'))"


@pytest.mark.parametrize(
    ("locked_at", "calls"), [(990, ["--unlock", "target"]), (1060, ["target"]), (900, ["target"])]
)
def test_a_killed_build_is_unlocked_but_another_run_is_not(here, locked_at, calls):
    Path(".snakemake/locks").mkdir(parents=True)
    for name, time in (("listen-is-building", 1000), ("locks/0.output.lock", locked_at)):
        Path(".snakemake", name).write_text("980")
        os.utime(Path(".snakemake", name), (time, time))
    build(Launch([sys.executable, "-c", RECORDING_CALLS], str(here), {}), [Path("target")], print)
    assert Path("calls").read_text().split() == calls
