"""Having Snakemake make what the server lacks."""

import fcntl
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from weaksound.core.errors import InputError
from weaksound.study.launch import Launch

_STEPS_DONE = re.compile(r"\d+ of \d+ steps \(.*%\) done")
_FAULT = re.compile(r"(?:Error|ERROR): (.*)")
_MARKER = Path(".snakemake", "listen-is-building")


def build(launch: Launch, targets: list[Path], say: Callable[[str], object]) -> None:
    """Run Snakemake, whose output goes to the terminal, and `say` how far it is."""
    _MARKER.parent.mkdir(exist_ok=True)
    with _MARKER.open("a+") as marker:
        # Snakemake inherits this lock, so that it is free only once no such run is alive.
        fcntl.flock(marker, fcntl.LOCK_EX)
        if marker.tell():  # one was killed, and has left the folder locked
            _run(launch, ["--unlock"], marker.fileno(), say)
        marker.write("yes")
        marker.flush()
        options = ["--rerun-incomplete", "--quiet", "rules", "host"]
        fault = _run(launch, [*map(str, targets), *options], marker.fileno(), say)
        marker.truncate(0)
    if fault:
        raise InputError(fault)


def _run(launch: Launch, arguments: list[str], lock: int, say: Callable[[str], object]) -> str:
    """Return what has gone wrong, if anything."""
    command, faults = [*launch.command[:3], *arguments, *launch.command[3:]], []
    with subprocess.Popen(
        command,
        cwd=launch.started_in,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        pass_fds=[lock],
    ) as process:
        for line in process.stdout or ():
            sys.stderr.write(line)
            if progress := _STEPS_DONE.search(line):
                say(progress[0])
            faults += _FAULT.findall(line)
    if not process.returncode:
        return ""
    return f"{faults[0] if faults else 'A job has failed.'} The terminal says more."
