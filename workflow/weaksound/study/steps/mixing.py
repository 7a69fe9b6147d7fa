"""Which events each segment holds, over which background, and which keep their label."""

from pathlib import Path

from weaksound.corpus.files import CorpusFiles
from weaksound.jobs.job import Job
from weaksound.study.digests import logic_digest
from weaksound.study.settings import Study
from weaksound.study.sources import audio_state
from weaksound.study.steps.corpus import split_file


def draws_file(study: Study, fold: int | None) -> Path:
    """Return the file of a fold's draws."""
    return study.folder / f"draws/fold{fold}.h5"


def labels_file(study: Study, fold: int | None, n_lbl: int | None) -> Path:
    """Return the file of a fold's weak labels."""
    return study.folder / f"labels/fold{fold}/lbl{n_lbl}.h5"


def index_backgrounds(study: Study) -> Job:
    """Check the noise."""
    assert study.segments.background is not None
    source = study.segments.background.source
    return Job(
        "weaksound.jobs.indexing:index_backgrounds",
        study.folder,
        {"root": source},
        {"audio": _backgrounds_file(study)},
        watched={"source": audio_state("segments.background.source", source, folder=True)},
        limits={"recording_minutes": study.limits.recording_minutes},
    )


def draw(study: Study, fold: int) -> Job:
    """Draw a fold's segments."""
    function = "weaksound.jobs.drawing:draw"
    arguments = {
        "corpus": CorpusFiles.below(study.folder),
        "split": split_file(study, fold),
        "backgrounds": _backgrounds_file(study) if study.segments.background else None,
        "settings": study.segments,
        "fold": fold,
        "parts": study.parts,
        "seed": study.seed,
    }
    return Job(
        function,
        study.folder,
        arguments,
        {"draws": draws_file(study, fold)},
        logic_digest(function),
        limits={"mixture_hours": study.limits.mixture_hours},
    )


def label(study: Study, fold: int, n_lbl: int) -> Job:
    """Withhold labels, down to one count."""
    function = "weaksound.mixing.labels:write_labels"
    arguments = {
        "draws": draws_file(study, fold),
        "omission": study.labels.omission,
        "n_lbl": n_lbl,
        "fold": fold,
        "seed": study.seed,
    }
    outputs = {"path": labels_file(study, fold, n_lbl)}
    return Job(function, study.folder, arguments, outputs, logic_digest(function))


def _backgrounds_file(study: Study) -> Path:
    return study.folder / "backgrounds.csv"
