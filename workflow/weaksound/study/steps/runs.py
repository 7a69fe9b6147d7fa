"""Training and scoring, for every task alike."""

from pathlib import Path

from weaksound.core.seeds import derive_seed
from weaksound.corpus.files import CorpusFiles
from weaksound.jobs.job import Job
from weaksound.jobs.run import Run
from weaksound.models.registry import Form
from weaksound.study.digests import logic_digest
from weaksound.study.plan import RunKey, check_run
from weaksound.study.settings import Study
from weaksound.study.steps.corpus import split_file
from weaksound.study.steps.features import recording_files, segments_file
from weaksound.study.steps.mixing import labels_file
from weaksound.tasks.mixtures import Mixtures
from weaksound.tasks.recordings import Recordings


def table_name(study: Study) -> str:
    """Return the name of a run's table of test recordings."""
    return "held_out.csv" if study.entry.is_tagged else "predictions.csv"


def train(study: Study, key: RunKey) -> Job:
    """Train one model."""
    check_run(study, key)
    function, entry = "weaksound.jobs.training:train", study.entry_of(key.model)
    code = _form(study, key).code
    folds = range(study.fold_count) if key.fold is None else ()
    arguments = {
        "run": _run(study, key),
        "members": [model_file(study, member) for member in _members(study, key)],
        "folds": [_scores_file(study, key._replace(fold=fold)) for fold in folds],
    }
    return Job(
        function,
        study.folder,
        arguments,
        _trained(study, key),
        logic_digest(function, code),
        watched={
            "class": getattr(code, "__name__", code),
            "exemplars": entry.exemplars,
        },
        plugins=tuple(study.plugins),
    )


def score(study: Study, key: RunKey) -> Job:
    """Score one trained model on its test sets."""
    check_run(study, key)
    function, folder = "weaksound.jobs.scoring:score", key.folder(study)
    arguments = {
        "run": _run(study, key),
        "model": model_file(study, key),
        "members": [_scores_file(study, member) for member in _members(study, key)],
    }
    outputs = {
        "scores": _scores_file(study, key),
        "summary": folder / "scores.json",
        "table": folder / table_name(study),
    }
    logic = logic_digest(function)
    return Job(function, study.folder, arguments, outputs, logic, plugins=tuple(study.plugins))


def model_file(study: Study, key: RunKey) -> Path:
    """Return a run's trained model."""
    return _trained(study, key)["model"]


def device_of(study: Study, key: RunKey) -> str:
    """Return where a run trains."""
    return study.device_of(_form(study, key))


def _form(study: Study, key: RunKey) -> Form:
    return study.form_of(key.model, whole_recordings=key.whole_recordings)


def _run(study: Study, key: RunKey) -> Run:
    whole = (
        CorpusFiles.below(study.folder),
        split_file(study, key.fold),
        recording_files(study, key),
    )
    forms = study.forms_behind(key.model, whole_recordings=key.whole_recordings)
    # A fusion reads no clips at all.
    streams = len(forms) > 1 or forms[0].streams
    task = Recordings(*whole, streams=streams)
    if key.n_tr:
        segments = {kind: segments_file(study, kind, key.fold, key.n_ovl) for kind in task.features}
        task = Mixtures(
            *whole, segments, labels_file(study, key.fold, key.n_lbl), key.n_tr, streams=streams
        )
    # The model's name is left out, so that variants start from the same random numbers.
    place: list[int | str] = [number for number in key[1:] if isinstance(number, int)]
    return Run(
        key.model,
        study.registered(key.model),
        study.settings_of(key.model).model_dump(mode="json"),
        task,
        derive_seed(study.seed, "train", *(place or ["final"])),
        device_of(study, key),
        key.axes,
    )


def _members(study: Study, key: RunKey) -> list[RunKey]:
    return [key._replace(model=name) for name in study.members(key.model)]


def _trained(study: Study, key: RunKey) -> dict[str, Path]:
    if key.fold is None:
        folder = study.folder / "final"
        return {"model": folder / f"{key.model}.h5", "curve": folder / f"{key.model}_curve.csv"}
    return {"model": key.folder(study) / "model.h5", "curve": key.folder(study) / "curve.csv"}


def _scores_file(study: Study, key: RunKey) -> Path:
    return key.folder(study) / "scores.h5"
