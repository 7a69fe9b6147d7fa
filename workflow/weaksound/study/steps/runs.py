"""Training and scoring, for every task alike.

Every job takes one thread. Runs far outnumber cores, and a fixed order of arithmetic keeps scores
the same under any --cores.
"""

from pathlib import Path

from weaksound.core.seeds import derive_seed
from weaksound.models.registry import Form
from weaksound.runs.run import Run
from weaksound.runs.tasks.mixtures import Mixtures
from weaksound.runs.tasks.recordings import Recordings
from weaksound.store.axes import AxesFiles
from weaksound.study import budget
from weaksound.study.job import Job
from weaksound.study.plan import RUN_FOLDER, RunKey, check_run, segment_counts
from weaksound.study.settings import Study
from weaksound.study.sources import files_named_in
from weaksound.study.step import Outputs, Step, step
from weaksound.study.steps.archive import axes_files
from weaksound.study.steps.corpus import corpus_files, split_file
from weaksound.study.steps.features import recording_files, segment_features
from weaksound.study.steps.mixing import label


def _training_mb(study: Study, key: RunKey) -> float:
    return budget.training_mb(study, key, recording_files(study, key).values())


def _scoring_mb(study: Study, key: RunKey) -> float:
    return 2000 if key.n_tr else _training_mb(study, key)


def _uses_gpu(study: Study, key: RunKey) -> bool:
    return study.device_of(_form(study, key)) == "cuda"


def _final_outputs(study: Study) -> Outputs:
    """Where a study searches, the step `learn` makes the final model of this one."""
    model = "search/{model}/labelled.h5" if study.entry.searches else "final/{model}.h5"
    return {"model": model, "curve": "final/{model}_curve.csv"}


def _scoring_outputs(study: Study) -> Outputs:
    table = "held_out.csv" if study.entry.is_tagged else "predictions.csv"
    return {
        "scores": f"{RUN_FOLDER}/scores.h5",
        "summary": f"{RUN_FOLDER}/scores.json",
        "table": f"{RUN_FOLDER}/{table}",
    }


@step(
    {"model": f"{RUN_FOLDER}/model.h5", "curve": f"{RUN_FOLDER}/curve.csv"},
    mem_mb=_training_mb,
    minutes=budget.training_minutes,
    work=budget.training_work,
    uses_gpu=_uses_gpu,
)
def train(study: Study, key: RunKey) -> Job:
    """Train one model for one fold."""
    assert key.fold is not None, "a model with no fold is for train_final"
    return _training(study, key, folds=[], axes=None)


@step(
    _final_outputs,
    mem_mb=_training_mb,
    minutes=budget.training_minutes,
    work=budget.training_work,
    uses_gpu=_uses_gpu,
)
def train_final(study: Study, key: RunKey) -> Job:
    """Train one model on all recordings. Its folds say how good it is, unless it can itself."""
    forms = study.forms_behind(key.model, whole_recordings=True)
    numbers = () if all(form.cross_validates for form in forms) else range(study.fold_count)
    folds = [score.file(study, key._replace(fold=fold)) for fold in numbers]
    axes = axes_files(study, key.model)
    return _training(study, key, folds, axes)


@step(
    _scoring_outputs, mem_mb=_scoring_mb, minutes=budget.scoring_minutes, work=budget.scoring_work
)
def score(study: Study, key: RunKey) -> Job:
    """Score one trained model on its test sets."""
    check_run(study, key)
    arguments = {
        "run": _run(study, key),
        "model": model_file(study, key),
        "members": [score.file(study, member) for member in _members(study, key)],
    }
    return Job("weaksound.runs.scoring:score", arguments, code=model_code(study, key))


def training_step(key: RunKey) -> Step:
    """Return the step that trains a run."""
    return train_final if key.fold is None else train


def model_file(study: Study, key: RunKey) -> Path:
    """Return a run's trained model."""
    return training_step(key).file(study, key)


def model_code(study: Study, key: RunKey) -> list[str | type | None]:
    """Return the classes that score with a run's model: its own, or those of its members."""
    forms = study.forms_behind(key.model, whole_recordings=key.whole_recordings)
    return [form.code for form in forms]


def _training(study: Study, key: RunKey, folds: list[Path], axes: AxesFiles | None) -> Job:
    check_run(study, key)
    run, code = _run(study, key), _form(study, key).code
    members = [model_file(study, member) for member in _members(study, key)]
    return Job(
        "weaksound.runs.training:train",
        {"run": run, "members": members, "folds": folds, "axes": axes},
        code=[code],
        sources=files_named_in(run.settings.values()),
        watched={
            "class": getattr(code, "__name__", code),
            "exemplars": study.entry_of(key.model).exemplars,
        },
    )


def _form(study: Study, key: RunKey) -> Form:
    return study.form_of(key.model, whole_recordings=key.whole_recordings)


def _run(study: Study, key: RunKey) -> Run:
    whole = corpus_files(study), split_file(study, key.fold), recording_files(study, key)
    forms = study.forms_behind(key.model, whole_recordings=key.whole_recordings)
    # A fusion reads no clips at all.
    streams = len(forms) > 1 or forms[0].streams
    task = Recordings(*whole, streams=streams)
    seeded = key
    if key.n_tr:
        segments = {
            kind: segment_features.file(study, kind, key.fold, key.n_ovl) for kind in task.features
        }
        labels = label.file(study, key.fold, key.n_lbl)
        labelled, unlabelled = segment_counts(study, key)
        task = Mixtures(*whole, segments, labels, labelled, unlabelled, streams=streams)
        # Runs with the same labelled segments get one seed, whatever lies beside those.
        seeded = key._replace(n_tr=labelled)
    # The model's name is left out, so that variants start from the same random numbers.
    place: list[int | str] = [number for number in seeded[1:] if isinstance(number, int)]
    return Run(
        key.model,
        study.registered(key.model),
        study.settings_of(key.model).model_dump(mode="json"),
        task,
        derive_seed(study.seed, "train", *(place or ["final"])),
        study.device_of(_form(study, key)),
        key.axes,
    )


def _members(study: Study, key: RunKey) -> list[RunKey]:
    return [key._replace(model=name) for name in study.members(key.model)]
