"""Whether a file is what today's settings, data and code would give."""

from pathlib import Path

from weaksound.core.errors import InputError
from weaksound.study.graph import job_making
from weaksound.study.job import Job
from weaksound.study.settings import Study


class Freshness:
    """One look at a study. It judges each job once, however many files depend on it."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._is_fresh: dict[Path, bool] = {}

    def job_of(self, path: Path) -> Job | None:
        """Return the job that makes a file, unless the settings no longer allow one."""
        try:
            return job_making(self._study, path)
        except InputError:
            return None

    def is_fresh(self, path: Path) -> bool:
        """Whether the file's job is current, and so is every job behind it."""
        if path not in self._is_fresh:
            if (job := self.job_of(path)) is None:
                return False
            # The files that it only comes after are no reason to run again.
            is_fresh = _is_current(job) and all(map(self.is_fresh, job.inputs))
            self._is_fresh |= dict.fromkeys(job.products, is_fresh)
        return self._is_fresh[path]


def _is_current(job: Job) -> bool:
    try:
        return job.is_current()
    except InputError:
        return False
