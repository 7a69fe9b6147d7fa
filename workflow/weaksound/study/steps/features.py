"""Features, cached once for all the runs that read them."""

from pathlib import Path

from weaksound.corpus.files import CorpusFiles
from weaksound.features.registry import KINDS
from weaksound.jobs.job import REVISION, Job
from weaksound.study.digests import logic_digest
from weaksound.study.settings import Study
from weaksound.study.sources import audio_root
from weaksound.study.steps.corpus import audio_file
from weaksound.study.steps.mixing import draws_file


def recording_files(study: Study, model: str) -> dict[str, Path]:
    """Return the recordings' features of each kind that a model reads."""
    return {kind: _recordings_file(study, kind) for kind in study.feature_kinds(model)}


def segments_file(study: Study, kind: str, fold: int | None, n_ovl: int | None) -> Path:
    """Return the features of a fold's segments at one overlap."""
    return study.folder / f"features/{kind}/fold{fold}/ovl{n_ovl}.h5"


def recording_features(study: Study, kind: str) -> Job:
    """Compute one kind of feature for every recording. Their labels are only linked to."""
    logic = logic_digest(KINDS[kind].code)
    return Job(
        "weaksound.jobs.recording_features:recording_features",
        study.folder,
        {"root": audio_root(study), "audio": audio_file(study), "spec": study.feature_spec(kind)},
        {"features": _recordings_file(study, kind)},
        logic,
        options={"logic": f"{REVISION}-{logic}", "labels": CorpusFiles.below(study.folder).matrix},
        plugins=tuple(study.plugins),
    )


def segment_features(study: Study, kind: str, fold: int, n_ovl: int) -> Job:
    """Mix a fold's segments, and compute one kind of feature."""
    function, background = (
        "weaksound.jobs.segment_features:segment_features",
        study.segments.background,
    )
    arguments = {
        "corpus": CorpusFiles.below(study.folder),
        "draws": draws_file(study, fold),
        "spec": study.feature_spec(kind),
        "overlap": n_ovl,
        "background_root": background.source if background else None,
    }
    return Job(
        function,
        study.folder,
        arguments,
        {"features": segments_file(study, kind, fold, n_ovl)},
        logic_digest(function, KINDS[kind].code),
        plugins=tuple(study.plugins),
    )


def _recordings_file(study: Study, kind: str) -> Path:
    return study.folder / f"features/{kind}/recordings.h5"
