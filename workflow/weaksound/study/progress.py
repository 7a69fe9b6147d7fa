"""Saying what the planned jobs will cost, and then how much of that work is done."""

import logging
from collections.abc import Callable, Iterable
from typing import TypeAlias

from weaksound.study import graph
from weaksound.study.budget import Work
from weaksound.study.corpus_size import CorpusSize, size_of
from weaksound.study.settings import Study

Planned: TypeAlias = tuple[str, tuple[tuple[str, str], ...]]
"""A rule's name, and its wildcards."""

_LIGHT = Work(seconds=1, megabytes=0.05)
_MINUTES_OF_A_LIGHT_STEP = 10


class Progress(logging.Handler):
    """Adds a line to Snakemake's table of jobs, and to its count of finished ones.

    `unfinished` asks Snakemake for the jobs that are still to run.
    """

    def __init__(
        self,
        study: Study,
        unfinished: Callable[[], Iterable[Planned]],
        say: Callable[[str], object],
    ) -> None:
        super().__init__()
        self._study, self._unfinished, self._say = study, unfinished, say
        self._steps = {step.name: step for step in graph.steps_of(study)}
        self._work: dict[Planned, Work | None] = {}
        self._size: CorpusSize | None = None
        self._percent = 0
        self._has_failed = False

    def emit(self, record: logging.LogRecord) -> None:
        """Answer those two of Snakemake's messages."""
        event = str(getattr(record, "event", ""))
        if self._has_failed or event not in ("run_info", "progress"):
            return
        try:
            if event == "run_info":
                # A dry run shows its table again, once it has gone through all jobs.
                self._state_cost(list(self._work or self._unfinished()))
            elif self._size is not None and not _is_last(record):
                self._state_progress()
        except Exception as error:  # an estimate is never worth a run
            self._has_failed = True
            self._say(f"The cost of these jobs cannot be estimated: {error!r}")

    def _state_cost(self, jobs: list[Planned]) -> None:
        self._size = size = size_of(self._study)
        self._work = {job: self._work_of(job, size) for job in jobs}
        known = [work for work in self._work.values() if work is not None]
        seconds, megabytes = map(sum, zip(Work(0, 0), *known, strict=True))
        line = f"These jobs need about {_time(seconds)} on a CPU, and {_disk(megabytes)} of disk"
        if unknown := len(jobs) - len(known):
            line += f", not counting {unknown} whose cost cannot be told"
        if size.is_assumed:
            line += f", if the recordings, which are not here yet, last {size.seconds:g} s each"
        self._say(f"{line}.")

    def _state_progress(self) -> None:
        if self._size and self._size.is_assumed and not size_of(self._study).is_assumed:
            self._state_cost(list(self._work))
        seconds = {job: work.seconds for job, work in self._work.items() if work is not None}
        unfinished = set(self._unfinished())
        if not unfinished or not unfinished <= seconds.keys():  # else a share would mislead
            return
        left = sum(seconds[job] for job in unfinished)
        percent = int(100 * (1 - left / sum(seconds.values())))
        if percent > self._percent:
            self._percent = percent
            self._say(f"About {percent}% of the work is done, with {_time(left)} to go.")

    def _work_of(self, job: Planned, size: CorpusSize) -> Work | None:
        """Return None for a heavy step that does not say."""
        step, wildcards = self._steps.get(job[0]), dict(job[1])
        if step is None:
            return _LIGHT
        if step.work is not None:
            study = graph.study_of(self._study, wildcards)
            return step.work(study, size, **graph.keywords_of(wildcards))
        is_heavy = callable(step.minutes) or (step.minutes or 0) > _MINUTES_OF_A_LIGHT_STEP
        return None if is_heavy else _LIGHT


def _is_last(progress: logging.LogRecord) -> bool:
    """Snakemake still lists the last job as unfinished while it reports it."""
    return getattr(progress, "done", 0) == getattr(progress, "total", None)


def _time(seconds: float) -> str:
    hours = f"{_rounded(seconds / 3600)} core-hours"
    return hours if seconds >= 3600 else f"{hours} ({max(1, round(seconds / 60))} min)"


def _disk(megabytes: float) -> str:
    return f"{_rounded(megabytes / 1000)} GB" if megabytes >= 1000 else f"{_rounded(megabytes)} MB"


def _rounded(amount: float) -> str:
    """Return two significant digits, with no exponent."""
    return f"{float(f'{amount:.2g}'):,f}".rstrip("0").rstrip(".")
