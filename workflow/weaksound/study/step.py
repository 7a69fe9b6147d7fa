"""How a step of the workflow is declared: once, with its outputs and its resources."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from weaksound.study.budget import Work
from weaksound.study.digests import logic_digest, reaches
from weaksound.study.job import Job
from weaksound.study.plan import RunKey
from weaksound.study.settings import Study

Outputs: TypeAlias = dict[str, Any]
"""For each keyword of the job's function: a pattern, a list of patterns, or None.

A pattern is a path below the study's folder, with ``{wildcards}``. A folder's ends in a slash.
"""
Amount: TypeAlias = float | Callable[..., float]
"""A number, or a function that takes the same arguments as the step."""


@dataclass(frozen=True, eq=False)
class Step:
    """Call it with a study and the values of its wildcards, and it returns the job to run."""

    plan: Callable[..., Job]
    outputs: Outputs | Callable[[Study], Outputs]
    mem_mb: Amount | None = None
    """What a first attempt asks a scheduler for. Without it, a job stays on the login node."""
    minutes: Amount | None = None
    work: Callable[..., Work] | None = None
    """What a job is likely to take. It is given the corpus's size after the study."""
    uses_gpu: Callable[..., bool] | None = None
    threads: int = 1
    retries: bool = True
    """Whether another attempt could help. It cannot where a user's file is the usual fault."""
    applies: Callable[[Study], object] = lambda study: True
    """Whether a study has this step at all."""
    folder: Callable[[Study], Path] = lambda study: study.folder

    @property
    def name(self) -> str:
        """The name of its rule."""
        return self.plan.__name__

    @property
    def is_local(self) -> bool:
        """Whether it stays on the login node."""
        return self.mem_mb is None

    def __call__(self, study: Study, *args: Any, **kwargs: Any) -> Job:
        """Plan one job."""
        job = self.plan(study, *args, **kwargs)
        decodes = reaches(job.function, "audio.channels")
        return replace(
            job,
            rule=self.name,
            outputs=self.files(study, *args, **kwargs),
            folder=self.folder(study),
            logic=logic_digest(job.function, *job.code),
            code=(),  # a job is pickled, and a plug-in's class cannot be read before it is loaded
            plugins=tuple(study.plugins),
            channel=study.entry.channel if decodes else None,
        )

    def patterns(self, study: Study, folder: str = "") -> list[str]:
        """Return all of its outputs as a rule states them, perhaps in another `folder`."""
        found: list[str] = []
        for value in self._outputs(study).values():
            found += [value] if isinstance(value, str) else value or []
        return [f"{folder or self.folder(study)}/{pattern}" for pattern in found]

    def files(self, study: Study, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """Return the outputs of one job. This is how a later step names its inputs."""
        wildcards = dict(zip(self._parameters, args, strict=False)) | kwargs
        if isinstance(key := wildcards.get("key"), RunKey):
            wildcards |= key.wildcards(study)

        def fill(value: Any) -> Any:
            if isinstance(value, list):
                return [fill(pattern) for pattern in value]
            return value and self.folder(study) / value.format_map(wildcards)

        return {keyword: fill(value) for keyword, value in self._outputs(study).items()}

    def file(self, study: Study, *args: Any, **kwargs: Any) -> Path:
        """Return the first output of one job."""
        first = next(iter(self.files(study, *args, **kwargs).values()))
        return Path(first[0] if isinstance(first, list) else first)

    @cached_property
    def _parameters(self) -> list[str]:
        return list(inspect.signature(self.plan).parameters)[1:]

    def _outputs(self, study: Study) -> Outputs:
        return self.outputs(study) if callable(self.outputs) else self.outputs


STEPS: list[Step] = []
"""All that have been declared. Each becomes a rule."""


def step(
    outputs: Outputs | Callable[[Study], Outputs], **fields: Any
) -> Callable[[Callable[..., Job]], Step]:
    """Declare a step, with any `fields` of `Step`. The function below it plans its job."""

    def declare(plan: Callable[..., Job]) -> Step:
        STEPS.append(Step(plan, outputs, **fields))
        return STEPS[-1]

    return declare
