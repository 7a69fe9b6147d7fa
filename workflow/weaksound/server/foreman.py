"""Starting the learner, telling it when the tables have changed, and keeping what it reports."""

import multiprocessing
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path

from weaksound.core.contents import stamp_of
from weaksound.server.known import Known, Request
from weaksound.study.launch import Launch

_TICK_SECONDS = 0.02
_QUIET_SECONDS, _PAUSE_SECONDS = 0.3, 30
"""After a change: until the search learns, and until a tagged corpus trains again."""
_LONGEST_WAIT_SECONDS = 2
"""However fast the answers come."""


class Foreman:
    """`known` is replaced as a whole, so any thread may read it."""

    def __init__(self, launch: Launch, verdicts: Path) -> None:
        self.known = Known()
        self.has_built = threading.Event()
        self._launch, self._verdicts = launch, verdicts
        self._audit_asked_at = -float("inf")

    def start(self) -> Callable[[], None]:
        """Start the learner, and return what stops it. It also ends if this process is killed."""
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("spawn").Process(
            target=_learn, args=(self._launch, theirs)
        )
        process.start()
        theirs.close()
        threading.Thread(target=self._watch, args=(ours,), daemon=True).start()
        return process.terminate

    def note_audit(self) -> None:
        """Take note that a listener is at the audit, whose sample is drawn only then."""
        self._audit_asked_at = time.monotonic()

    def _watch(self, learner: Connection) -> None:
        with suppress(EOFError, OSError):
            self._converse(learner)
        problem = "The learner has stopped; the terminal says why. Answers are still written down."
        self.known = replace(self.known, status="", problem=problem)

    def _converse(self, learner: Connection) -> None:
        stamp, sent, requests = stamp_of(self._verdicts), None, 0
        changed_at = sent_at = -float("inf")
        while True:
            if learner.poll(_TICK_SECONDS):
                self.known = replace(self.known, **learner.recv())
            if self.known.rounds:
                self.has_built.set()
            now = time.monotonic()
            if stamp != (stamp := stamp_of(self._verdicts)):
                changed_at = now
            request = Request(
                is_thorough=now > changed_at + _PAUSE_SECONDS,
                wants_audit=now < self._audit_asked_at + _PAUSE_SECONDS,
            )
            is_due = now > min(changed_at + _QUIET_SECONDS, sent_at + _LONGEST_WAIT_SECONDS)
            if self.known.rounds == requests and is_due and sent != (stamp, request):
                learner.send(request)
                sent, sent_at, requests = (stamp, request), now, requests + 1


def _learn(launch: Launch, server: Connection) -> None:
    from weaksound.server.learner import run  # late, since the server needs no model's code

    run(launch, server)
