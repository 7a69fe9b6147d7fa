"""Having Snakemake make what the server lacks."""

import fcntl
import re
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from weaksound.core.errors import InputError
from weaksound.study.launch import Launch

_STEPS_DONE = re.compile(r"\d+ of \d+ steps \(.*%\) done")
_FAULT = re.compile(r"(?:Error|ERROR): (.*)")
_MARKER = Path(".snakemake", "listen-is-building")
_TOUCH_SECONDS, _SLACK_SECONDS = 0.25, 2


def build(launch: Launch, targets: list[Path], say: Callable[[str], object]) -> None:
    """Run Snakemake, whose output goes to the terminal, and `say` how far it is."""
    _MARKER.parent.mkdir(exist_ok=True)
    with _MARKER.open("a+") as marker:
        # Snakemake inherits this lock, so that it is free only once no such run is alive.
        fcntl.flock(marker, fcntl.LOCK_EX)
        if marker.tell() and _has_left_locks():
            _run(launch, ["--unlock"], marker.fileno(), say)
        marker.truncate(0)
        marker.write(str(_MARKER.stat().st_mtime))  # the disk's clock, as the locks have
        marker.flush()
        options = ["--rerun-incomplete", "--quiet", "rules", "host"]
        with _touching_the_marker():
            fault = _run(launch, [*map(str, targets), *options], marker.fileno(), say)
        marker.truncate(0)
    if fault:
        raise InputError(fault)


def _has_left_locks() -> bool:
    """Whether the folder's locks are those of a build that was killed, and not another run's."""
    taken = [lock.stat().st_mtime for lock in _MARKER.with_name("locks").glob("*")]
    began, ended = float(_MARKER.read_text()), _MARKER.stat().st_mtime + _SLACK_SECONDS
    return bool(taken) and all(began <= time < ended for time in taken)


@contextmanager
def _touching_the_marker() -> Iterator[None]:
    """Have its date tell until when the build was alive."""
    done = threading.Event()

    def touch() -> None:
        while not done.wait(_TOUCH_SECONDS):
            _MARKER.touch()

    threading.Thread(target=touch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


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
