import subprocess
import sys

import pytest

PROGRAM = """
import atexit, sys
from weaksound.core.short_lived import leaving_quickly
with leaving_quickly():
    atexit.register(print, "tidied")
    {}
"""


@pytest.mark.parametrize(("body", "status"), [("pass", 0), ("sys.exit(3)", 3), ("1 / 0", 1)])
def test_leaving_quickly_keeps_the_status_the_output_and_the_exit_handlers(body, status):
    done = subprocess.run([sys.executable, "-c", PROGRAM.format(body)], capture_output=True)
    assert (done.returncode, done.stdout.strip()) == (status, b"tidied")
