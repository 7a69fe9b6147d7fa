"""`weaksound listen`: as a process, and as its parts in this one."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import requests

from helpers import ENV
from weaksound.cli.run import snakemake_command
from weaksound.labels.answer_table import AnswerTable
from weaksound.server.app import create_app
from weaksound.server.desk import Desk
from weaksound.server.known import Known, Request
from weaksound.server.learner import Learner
from weaksound.server.tables import Tables
from weaksound.study.launch import Launch
from weaksound.study.loading import table_of

_stamps = count()


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def row_for(moment, present, **more):
    """Return the row that a page would send."""
    names = "filename", "class", "seconds", "recording_id"
    said = {"present": present, "answered": f"t{os.getpid()}.{next(_stamps)}"}
    return {name: moment[name] for name in names} | said | more


class Served:
    """The command, in a process group of its own."""

    def __init__(self, *arguments, folder=None):
        program = "import sys; from weaksound.cli.main import main; sys.exit(main())"
        self.process = subprocess.Popen(
            [sys.executable, "-c", program, *arguments, "--no-browser"],
            cwd=folder,
            env=ENV,
            stdout=subprocess.PIPE,
            text=True,
            process_group=0,
        )
        self.address = self.process.stdout.readline().split()[-1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def post(self, name, **values):
        return requests.post(self.address + name, json=values, timeout=30)

    def view(self, queue):
        """Wait until a queue has been made, and the learner is at rest."""

        def settled():
            view = self.post("view", queue=queue).json()
            assert not view["problem"]
            return view["isReady"] and not view["status"] and view

        return wait_until(settled, 240)

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.process.stdout.close()


class InProcess:
    """The server, whose learner works only when it is told to. Its files must be built already."""

    def __init__(self, overlay):
        Path("my.yaml").write_text(json.dumps(overlay))
        launch = Launch.enter(snakemake_command(["--configfile", "my.yaml"]))
        self.known, self.wants_audit = Known(), False
        self.learner = Learner(launch, self._take)
        study = launch.study()
        files = (AnswerTable(table_of(study, name)) for name in ("verdicts", "audit"))
        desk = Desk(self, Tables(*files, takes_new_classes=True), study.survey.calendar)
        self.client = create_app(desk, "the page", "secret").test_client()

    def _take(self, **fields):
        self.known = replace(self.known, **fields)

    def note_audit(self):
        self.wants_audit = True

    def learn(self, *, scans=True):
        self.learner.catch_up(Request(is_thorough=False, wants_audit=self.wants_audit))
        while scans and self.learner.is_scanning:
            self.learner.scan_on()

    def ask(self, name, **values):
        return self.client.post(f"/secret/{name}", json=values).json

    def answer(self, moment, present, table="verdicts", **more):
        return self.ask("edit", table=table, edits=[{"after": row_for(moment, present, **more)}])
