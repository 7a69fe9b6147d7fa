"""The graph of a study's jobs: which step makes a file, and which jobs come before it."""

import importlib
import pkgutil
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from weaksound.core.errors import InputError
from weaksound.study import plan, steps
from weaksound.study.job import Job
from weaksound.study.settings import Study, once_per_study
from weaksound.study.sharing import FOLDER, SWEPT_STEPS, Sharing
from weaksound.study.step import STEPS, Step
from weaksound.study.steps.reports import TABLES
from weaksound.study.sweep import points_of

_POSITIVE, _NATURAL = r"[1-9]\d*", r"0|[1-9]\d*"
_NUMBERS = {
    "fold": _NATURAL,
    "n_ovl": r"100|[1-9]?\d",
    "n_lbl": _POSITIVE,
    "shard": _POSITIVE,
    "branch": _POSITIVE,
    "batch": _POSITIVE,
    "dimensions": _POSITIVE,
}
_WILDCARD = re.compile(r"\{(\w+)\}")
_IN_LOGS = {"fold": "fold{fold}", "n_ovl": "ovl{n_ovl}", "n_lbl": "lbl{n_lbl}"}


@once_per_study
def steps_of(study: Study) -> list[Step]:
    """Return the steps that a study has, or one of the points of its sweep."""
    for module in pkgutil.iter_modules(steps.__path__):
        importlib.import_module(f"{steps.__name__}.{module.name}")
    return [step for step in STEPS if any(map(step.applies, _with_points(study)))]


@once_per_study
def sharing_of(study: Study) -> Sharing:
    """Return the jobs of a study's sweep."""
    return Sharing(study, _plain_job)


def rule_folder(study: Study, step: Step) -> str:
    """Return the folder of a rule's files. It is a wildcard if the sweep may have some too."""
    return "{folder}" if study.sweep and step.name in SWEPT_STEPS else str(step.folder(study))


def wildcard_patterns(study: Study) -> dict[str, str]:
    """Return a regular expression for each wildcard."""
    kinds = dict.fromkeys(kind for each in _with_points(study) for kind in each.feature_forms)
    return _NUMBERS | {
        "folder": f"{re.escape(str(study.folder))}(/{FOLDER}/[^/]+)?",
        "model": "|".join(map(re.escape, study.model_names)),
        "kind": "|".join(map(re.escape, kinds)),
        "task": f"runs|{plan.whole_task(study)}",
        "place": plan.PLACE,
        "table": "|".join(TABLES),
        "figure": "|".join(plan.FIGURES),
        "split": f"fold({_NATURAL})|final",
        "part": f"(fold|ovl)({_NATURAL})",
    }


def keywords_of(wildcards: Mapping[str, str]) -> dict[str, Any]:
    """Return the values of wildcards as a step takes them: as numbers, or as the key of a run."""
    if "model" in wildcards:
        return {"key": plan.RunKey.parse(wildcards["model"], wildcards.get("place", ""))}
    return {
        name: int(text) if name in _NUMBERS else text
        for name, text in wildcards.items()
        if name != "folder"
    }


def study_of(study: Study, wildcards: Mapping[str, str]) -> Study:
    """Return the settings of a rule's job, which may be those of a folder of the sweep."""
    name = _swept_folder(study, wildcards)
    return sharing_of(study).study_in(name) if name else study


def job_of(study: Study, step: Step, wildcards: Mapping[str, str]) -> Job:
    """Return a rule's job."""
    keywords = keywords_of(wildcards)
    if not (name := _swept_folder(study, wildcards)):
        return step(study, **keywords)
    job = sharing_of(study).job_in(name, step.file(study_of(study, wildcards), **keywords))
    if job is None:
        raise InputError(f"sweep: {wildcards['folder']} has no such job of {step.name}")
    return job


def log_name(study: Study, step: Step) -> str:
    """Return the pattern that names a job's log and its benchmark."""
    names = sorted(_WILDCARD.findall(step.patterns(study)[0]), key=lambda name: name != "model")
    return "/".join([step.name, *(_IN_LOGS.get(name, f"{{{name}}}") for name in names)])


def job_making(study: Study, path: str | Path) -> Job | None:
    """Return the job that writes a file, if there is one."""
    path, sweep = Path(path), study.folder / FOLDER
    if sweep not in path.parent.parents:
        return _plain_job(study, path)
    name, *parts = path.relative_to(sweep).parts
    return sharing_of(study).job_in(name, study.folder.joinpath(*parts))


def jobs_behind(study: Study, targets: Iterable[str | Path]) -> list[Job]:
    """Return every job that some files depend on, each after those that it waits for."""
    jobs, seen = list[Job](), set[Path]()

    def visit(path: Path) -> None:
        if path not in seen and (job := job_making(study, path)):
            seen.update(job.products)
            for earlier in (*job.inputs, *job.after):
                visit(earlier)
            jobs.append(job)

    for target in targets:
        visit(Path(target))
    return jobs


def _plain_job(study: Study, path: Path) -> Job | None:
    for step, output in _outputs(study):
        if match := output.fullmatch(str(path)):
            return step(study, **keywords_of(match.groupdict()))
    return None


def _with_points(study: Study) -> list[Study]:
    return [study, *(point.study for point in points_of(study))]


def _swept_folder(study: Study, wildcards: Mapping[str, str]) -> str:
    """Return the name of the sweep's folder that a job belongs in; "" if it is the study's."""
    folder = Path(wildcards.get("folder", study.folder))
    return "" if folder == study.folder else folder.name


@once_per_study
def _outputs(study: Study) -> list[tuple[Step, re.Pattern[str]]]:
    groups = {name: f"(?P<{name}>{text})" for name, text in wildcard_patterns(study).items()}
    outputs = []
    for step in steps_of(study):
        for pattern in step.patterns(study):
            # Splitting gives literal text and the names of wildcards in turn.
            parts = _WILDCARD.split(pattern.removesuffix("/"))
            text = (groups[part] if n % 2 else re.escape(part) for n, part in enumerate(parts))
            outputs.append((step, re.compile("".join(text))))
    return outputs
