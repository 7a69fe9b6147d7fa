"""Where the files of a sweep lie, so that its points share every job that they can.

A job stays in the study's folder unless a swept setting changes it or one of its inputs. Otherwise
its files have the same paths below ``sweep/<those settings>/``. No step declares what it reads:
a setting changes a job if the job's signature differs without it.
"""

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from weaksound.core.errors import InputError
from weaksound.study.job import Job
from weaksound.study.settings import Study
from weaksound.study.sweep import Values, folder_name, points_of, value_at, with_changes

FOLDER = "sweep"
SWEPT_STEPS = (
    *("split", "index_backgrounds", "draw", "label", "train", "score"),
    *("fetch_encoder", "recording_features", "join_recordings", "segment_features"),
)
"""Those between the annotated corpus and a run's scores."""


class Sharing:
    """The jobs of one study's sweep. `plan` returns the job that makes a file of a plain study."""

    def __init__(self, study: Study, plan: Callable[[Study, Path], Job | None]) -> None:
        self._study, self._plan = study, plan
        self._studies: dict[str, Study] = {}
        self._jobs: dict[tuple[str, Path], Job | None] = {}
        self._needs: dict[tuple[str, Path], Values] = {}
        self._by_name = {
            folder_name({key: value}): (key, value)
            for point in points_of(study)
            for key, value in point.values.items()
        }

    def place(self, values: Values, path: Path) -> Path:
        """Return where a file of the study lies once it has these `values`."""
        changes = {k: value for k, value in values.items() if value != value_at(self._study, k)}
        return self._moved(path, self._needed(changes, path))

    def study_in(self, name: str) -> Study:
        """Return the study whose files lie in one of the sweep's folders."""
        return self._study_with(self._changes_in(name))

    def job_in(self, name: str, path: Path) -> Job | None:
        """Return the job that makes the study's file `path` in one of the sweep's folders."""
        changes = self._changes_in(name)
        job = self._job(changes, path)
        if job is None or job.rule not in SWEPT_STEPS:
            return None
        earlier = {*job.inputs, *job.after}

        def move(file: Path) -> Path:
            return self._moved(file, self._needed(changes, file) if file in earlier else changes)

        parts = ("arguments", "outputs", "options", "after", "along_with", "kept", "still_holds")
        return replace(job, **{part: _with_paths(getattr(job, part), move) for part in parts})

    def _changes_in(self, name: str) -> Values:
        if not all(part in self._by_name for part in name.split("+")):
            raise InputError(f"sweep: it has no values that give {FOLDER}/{name}; add them")
        return dict(self._by_name[part] for part in name.split("+"))

    def _moved(self, path: Path, changes: Values) -> Path:
        folder = self._study.folder
        if not changes or not path.is_relative_to(folder):
            return path
        return folder / FOLDER / folder_name(changes) / path.relative_to(folder)

    def _needed(self, changes: Values, path: Path) -> Values:
        """Return those of the `changes` that a file depends on."""
        place = folder_name(changes), path
        if place not in self._needs:
            job = self._job(changes, path) if changes else None
            is_swept = job is not None and job.rule in SWEPT_STEPS
            self._needs[place] = self._needed_by(job, changes) if job and is_swept else {}
        return self._needs[place]

    def _needed_by(self, job: Job, changes: Values) -> Values:
        of_inputs = {key for path in job.inputs for key in self._needed(changes, path)}
        needed = changes
        for key in sorted(set(changes) - of_inputs):
            fewer = {other: value for other, value in needed.items() if other != key}
            if self._is_the_same(job, fewer):
                needed = fewer
        return needed

    def _is_the_same(self, job: Job, changes: Values) -> bool:
        try:
            other = self._job(changes, job.products[0])
        except InputError:  # some values are allowed only together
            return False
        return other is not None and other.signature == job.signature

    def _job(self, changes: Values, path: Path) -> Job | None:
        place = folder_name(changes), path
        if place not in self._jobs:
            self._jobs[place] = self._plan(self._study_with(changes), path)
        return self._jobs[place]

    def _study_with(self, changes: Values) -> Study:
        if (name := folder_name(changes)) not in self._studies:
            self._studies[name] = with_changes(self._study, changes)
        return self._studies[name]


def _with_paths(value: Any, move: Callable[[Path], Path]) -> Any:
    """Return a copy of `value` in which every path, however deep, has been moved."""
    if isinstance(value, Path):
        return move(value)
    if isinstance(value, dict):
        return {key: _with_paths(item, move) for key, item in value.items()}
    if isinstance(value, list) or type(value) is tuple:
        return type(value)(_with_paths(item, move) for item in value)
    if isinstance(value, partial):
        return partial(value.func, *_with_paths(value.args, move), **value.keywords)
    if is_dataclass(value) and not isinstance(value, type):
        attributes = {field.name: getattr(value, field.name) for field in fields(value)}
        return replace(value, **_with_paths(attributes, move))
    return value
