"""What is stored of an archive, whatever the model has learned: its manifest and its vectors."""

import heapq
import os
from collections.abc import Iterable
from functools import partial

from weaksound.core.contents import digest_of, stamp_of
from weaksound.store.axes import AxesFiles
from weaksound.store.folder import StoredFolder
from weaksound.store.listing import INDEX
from weaksound.store.receipt import has_nothing_to_retry
from weaksound.store.sources import VECTORS_VERSION
from weaksound.store.tree import key_of
from weaksound.study import budget
from weaksound.study.archive import (
    archive_root,
    archive_shards,
    branches,
    dimensions_of,
    listing_file,
    listing_folder,
    shard_folder,
    surveyor,
)
from weaksound.study.digests import plugin_digest
from weaksound.study.job import Job
from weaksound.study.labels import learns_from_labels
from weaksound.study.settings import Study
from weaksound.study.step import step
from weaksound.study.steps.features import encoder_file, join_recordings
from weaksound.study.verdicts import ledger_of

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
        {
            "root": archive_root(study),
            "pattern": entry.archive_pattern,
            "timezone": entry.timezone,
            "clocks": entry.clocks,
        },
        watched={"files": digest_of(branches(study))},
        options={"shards": shards, "listing": listing_folder(study)},
        kept=[listing_folder(study) / INDEX],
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
            "version": version_of_vectors([described.code]),
        },
        code=[described.code],
        # The sample is no part of the signature: new files must not make all vectors out of date.
        options={
            "sample": [os.path.join(archive_root(study), name) for name in sample],
            "device": study.device_of(described),
        },
        after=[manifest.file(study)],
        kept=[fit_axes.file(study, kind, dimensions).with_suffix(".h5")],
    )


def shards_minutes(study: Study, numbers: Iterable[int]) -> float:
    """Return the time to read the audio of some branches."""
    shards = sum(len(branches(study)[n].shards) for n in numbers if n in branches(study))
    return budget.extraction_minutes(surveyor(study).kinds, shards)


@step(
    {"receipt": "archive/features/{branch}.json"},
    mem_mb=2000,
    minutes=lambda study, branch: shards_minutes(study, [branch]),
    uses_gpu=lambda study, branch: surveyor(study).has_vectors and features_use_gpu(study),
)
def archive_features(study: Study, branch: int) -> Job:
    """Store the recordings of one branch. A new stamp has it look at that file's content again."""
    model, (shards, stamps) = surveyor(study), branches(study).get(branch, ([], ""))
    is_stored = bool(model.stored_rows) and model.has_vectors
    is_trained = not model.stored_rows and model.has_vectors
    members = (study.members(model.name) or [model.name]) if is_trained else []
    code = [kind.code for kind in model.kinds if model.has_vectors]
    folder, receipt = (
        shard_folder(study, has_vectors=model.has_vectors),
        archive_features.file(study, branch),
    )
    return Job(
        "weaksound.store.vectors:archive_features",
        {
            "root": archive_root(study),
            "axes": [axes_files(study, name) for name in members],
            "version": version_of_vectors(code, model.version),
            "shard_folder": str(folder),
            "forget": study.survey.forget,
        },
        watched={"files": stamps, "rows": model.stored_rows if is_stored else None},
        stamps={model.name: stamp_of(model.name)} if is_stored else {},
        options={
            "model": model.name if is_stored else None,
            "listing": listing_file(study, branch),
            "ledgers": [ledger_of(study, "verdicts"), ledger_of(study, "audit")],
            "device": "cuda" if model.has_vectors and features_use_gpu(study) else "cpu",
        },
        after=[manifest.file(study)],
        kept=[folder / f"{shard}.h5" for shard in shards],
        still_holds=partial(has_nothing_to_retry, receipt),
    )


def stored_archive(study: Study, numbers: Iterable[int] | None = None) -> StoredFolder:
    """Return the store of some branches, or of all."""
    numbers = branches(study) if numbers is None else numbers
    return StoredFolder(archive_root(study), [archive_features.file(study, n) for n in numbers])


def axes_files(study: Study, model: str) -> AxesFiles | None:
    """Return the study's axes for a final model, if it has an archive and the model projects."""
    if not study.entry.archive or not (dimensions := dimensions_of(study, model)):
        return None
    (kind,) = study.feature_kinds(model, whole_recordings=True)
    return AxesFiles(fit_axes.file(study, kind, dimensions), encoder_file(study, kind))


def version_of_vectors(extractors: list[str | type], number: int = VECTORS_VERSION) -> str:
    """Return what stands for the code behind some vectors: a number, and any plug-in's digest."""
    return "-".join(filter(None, [str(number), plugin_digest(*extractors)]))
