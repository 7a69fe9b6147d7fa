"""Features, cached once for all the runs that read them."""

from pathlib import Path
from typing import Any

from weaksound.corpus.files import CorpusFiles
from weaksound.jobs.job import REVISION, Job
from weaksound.study.digests import logic_digest
from weaksound.study.plan import RunKey
from weaksound.study.settings import Study
from weaksound.study.sources import audio_root, folder_state
from weaksound.study.steps.corpus import audio_file
from weaksound.study.steps.mixing import draws_file


def recording_files(study: Study, key: RunKey) -> dict[str, Path]:
    """Return the recordings' features of each kind that a run reads."""
    kinds = study.feature_kinds(key.model, whole_recordings=key.whole_recordings)
    return {kind: _recordings_file(study, kind) for kind in kinds}


def segments_file(study: Study, kind: str, fold: int | None, n_ovl: int | None) -> Path:
    """Return the features of a fold's segments at one overlap."""
    return study.folder / f"features/{kind}/fold{fold}/ovl{n_ovl}.h5"


def fetch_encoder(study: Study, kind: str) -> Job:
    """Fetch the weights that a kind of feature needs."""
    fetch, options = study.kind_of(kind).fetch, study.feature_forms[kind].options
    folders = [Path(value).expanduser() for value in options.values() if isinstance(value, str)]
    return Job(
        "weaksound.jobs.encoder:fetch_encoder",
        study.folder,
        {"fetch": fetch, "options": options},
        {"encoder": _encoder_file(study, kind)},
        logic_digest(fetch),
        watched={"files": [folder_state(folder) for folder in folders if folder.is_dir()]},
        plugins=tuple(study.plugins),
    )


def recording_features(study: Study, kind: str) -> Job:
    """Compute one kind of feature for every recording. Their labels are only linked to."""
    logic = logic_digest(study.kind_of(kind).code)
    return Job(
        "weaksound.jobs.recording_features:recording_features",
        study.folder,
        {"root": audio_root(study), "audio": audio_file(study), **_extraction(study, kind)},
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
        **_extraction(study, kind),
        "overlap": n_ovl,
        "background_root": background.source if background else None,
    }
    return Job(
        function,
        study.folder,
        arguments,
        {"features": segments_file(study, kind, fold, n_ovl)},
        logic_digest(function, study.kind_of(kind).code),
        plugins=tuple(study.plugins),
    )


def _extraction(study: Study, kind: str) -> dict[str, Any]:
    described = study.kind_of(kind)
    return {
        "spec": study.feature_spec(kind),
        "encoder": _encoder_file(study, kind) if described.fetch else None,
        "device": study.device_of(described),
    }


def _encoder_file(study: Study, kind: str) -> Path:
    return study.folder / f"features/{kind}/encoder.h5"


def _recordings_file(study: Study, kind: str) -> Path:
    return study.folder / f"features/{kind}/recordings.h5"
