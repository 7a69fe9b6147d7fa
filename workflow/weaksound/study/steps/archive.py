"""What is stored of an archive, whatever the model has learned: its manifest and its vectors."""

import heapq
import os
from pathlib import Path

from weaksound.core.contents import stamp_of
from weaksound.store.axes import AxesFiles
from weaksound.store.tree import key_of
from weaksound.study import budget
from weaksound.study.archive import (
    archive_root,
    archive_shards,
    digest_stamps,
    dimensions_of,
    surveyor,
)
from weaksound.study.digests import logic_digest
from weaksound.study.job import REVISION, Job
from weaksound.study.labels import learns_from_labels
from weaksound.study.settings import Study
from weaksound.study.step import step
from weaksound.study.steps.features import encoder_file, join_recordings

_FILES_FOR_AXES = 1000
"""Of which only as many are read as it takes: few long ones, or many short ones."""


def features_use_gpu(study: Study, **_: int) -> bool:
    """Whether the surveying model's features are computed on a GPU."""
    return any(study.device_of(kind) == "cuda" for kind in surveyor(study).kinds)


@step({"table": "archive/manifest.csv"})
def manifest(study: Study) -> Job:
    """Say what each file of the archive is."""
    entry, shards = study.entry, archive_shards(study)
    return Job(
        "weaksound.survey.manifest:manifest",
        {"root": archive_root(study), "pattern": entry.archive_pattern, "timezone": entry.timezone},
        watched={"files": digest_stamps(shards)},
        options={"shards": shards},
        kept=[listing_file(study)],
    )


@step(
    {"receipt": "features/{kind}/axes{dimensions}.json"},
    mem_mb=3000,
    minutes=30,
    uses_gpu=lambda study, kind, dimensions: study.device_of(study.kind_of(kind)) == "cuda",
)
def fit_axes(study: Study, kind: str, dimensions: int) -> Job:
    """Fit the axes of the archive's vectors, unless the study has them already."""
    names = (name for files in archive_shards(study).values() for name in files)
    sample = heapq.nsmallest(_FILES_FOR_AXES, names, key=key_of)
    described, has_labels = study.kind_of(kind), learns_from_labels(study)
    return Job(
        "weaksound.store.axes_fitting:fit_axes",
        {
            "features": join_recordings.file(study, kind)
            if has_labels
            else study.feature_spec(kind),
            "encoder": encoder_file(study, kind),
            "dimensions": dimensions,
            "seed": study.seed,
        },
        code=[described.code],
        # The sample is no part of the signature: new files must not make all vectors out of date.
        options={
            "sample": [os.path.join(archive_root(study), name) for name in sample],
            "logic": logic_of_vectors([described.code]),
            "device": study.device_of(described),
        },
        after=[manifest.file(study)],
        kept=[fit_axes.file(study, kind, dimensions).with_suffix(".h5")],
    )


@step(
    {"receipt": "archive/features/{shard}.json"},
    mem_mb=2000,
    minutes=lambda study, shard: budget.extraction_minutes(surveyor(study).kinds),
    uses_gpu=features_use_gpu,
)
def archive_features(study: Study, shard: int) -> Job:
    """Store the vectors of one shard. A new stamp has it look at that file's content again."""
    model, stamps = surveyor(study), archive_shards(study).get(shard, {})
    members = [] if model.stored_rows else study.members(model.name) or [model.name]
    code = [kind.code for kind in model.kinds]
    return Job(
        "weaksound.store.vectors:archive_features",
        {"root": archive_root(study), "axes": [axes_files(study, name) for name in members]},
        code=code,
        watched={"files": digest_stamps(stamps), "rows": model.stored_rows},
        stamps={model.name: stamp_of(model.name)} if model.stored_rows else {},
        options={
            "model": model.name if model.stored_rows else None,
            "paths": list(stamps),
            "logic": logic_of_vectors(code),
            "device": "cuda" if features_use_gpu(study) else "cpu",
        },
        after=[manifest.file(study)],
        kept=[archive_features.file(study, shard).with_suffix(".h5")],
    )


def listing_file(study: Study) -> Path:
    """Return where the manifest's job keeps the shards."""
    return manifest.file(study).with_suffix(".json")


def axes_files(study: Study, model: str) -> AxesFiles | None:
    """Return the study's axes for a final model, if it has an archive and the model projects."""
    if not study.entry.archive or not (dimensions := dimensions_of(study, model)):
        return None
    (kind,) = study.feature_kinds(model, whole_recordings=True)
    return AxesFiles(fit_axes.file(study, kind, dimensions), encoder_file(study, kind))


def logic_of_vectors(extractors: list[str | type]) -> str:
    """Return what stands for all the code behind some stored vectors."""
    return f"{REVISION}-{logic_digest('weaksound.store.reader', *extractors)}"
