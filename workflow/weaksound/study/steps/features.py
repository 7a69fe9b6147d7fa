"""Features, cached once for all the runs that read them."""

import os
from functools import partial
from pathlib import Path
from typing import Any

from weaksound.store.tree import WHOLE, plan_shards
from weaksound.study import budget
from weaksound.study.corpus_size import CorpusSize
from weaksound.study.digests import logic_digest
from weaksound.study.job import REVISION, Job
from weaksound.study.labels import corpus_audio
from weaksound.study.plan import RunKey
from weaksound.study.settings import Study, once_per_study
from weaksound.study.sources import is_folder
from weaksound.study.step import step
from weaksound.study.steps.corpus import audio_root, corpus_files, index
from weaksound.study.steps.mixing import background_audio, draw
from weaksound.study.weights import has_todays_weights


def _uses_gpu(study: Study, kind: str, **_: int) -> bool:
    return study.device_of(study.kind_of(kind)) == "cuda"


def _shard_work(study: Study, size: CorpusSize, kind: str, shard: int) -> budget.Work:
    seconds = size.recordings * size.seconds / len(corpus_shards(study))
    return budget.features_work(study, kind, seconds)


# It stays on the login node, since compute nodes often have no network.
@step({"encoder": "features/{kind}/encoder.h5"}, retries=False)
def fetch_encoder(study: Study, kind: str) -> Job:
    """Fetch the weights that a kind of feature needs."""
    described, options = study.kind_of(kind), study.feature_forms[kind].options
    return Job(
        "weaksound.features.fetching:fetch_encoder",
        {"fetch": described.fetch, "options": options},
        code=[described.fetch],
        sources=[str(path) for path in described.fetch_reads(**options) if path.is_file()],
    )


@step(
    {"table": "features/{kind}/shards/{shard}.csv"},
    mem_mb=2000,
    minutes=lambda study, kind, shard: budget.extraction_minutes([study.kind_of(kind)]),
    work=_shard_work,
    uses_gpu=_uses_gpu,
)
def recording_features(study: Study, kind: str, shard: int) -> Job:
    """Compute one kind of feature for the corpus's recordings in one shard."""
    function, code = (
        "weaksound.store.recording_features:recording_features",
        study.kind_of(kind).code,
    )
    rows = recording_features.file(study, kind, shard).with_suffix(".h5")
    arguments = {"root": audio_root(study), "audio": index.file(study), "shard": shard}
    return Job(
        function,
        arguments | _extraction(study, kind),
        code=[code],
        options={
            "logic": f"{REVISION}-{logic_digest(function, code)}",
            "view": join_recordings.file(study, kind),
        },
        kept=[rows],
        still_holds=partial(has_todays_weights, rows),
    )


@step({"features": "features/{kind}/recordings.h5"})
def join_recordings(study: Study, kind: str) -> Job:
    """Show the shards' features as one file, in the order of the corpus's table."""
    shards = [recording_features.file(study, kind, shard) for shard in corpus_shards(study)]
    # The labels are only linked to, so that new ones recompute nothing.
    labels = corpus_files(study).matrix
    return Job(
        "weaksound.store.recording_features:join_recordings",
        {"audio": index.file(study), "shards": shards, "encoder": encoder_file(study, kind)},
        options={"labels": labels},
        after=[labels],
        still_holds=partial(_has_its_shards, join_recordings.file(study, kind), shards),
    )


@step(
    {"features": "features/{kind}/fold{fold}/ovl{n_ovl}.h5"},
    mem_mb=2000,
    minutes=lambda study, kind, fold, n_ovl: budget.mixing_minutes(study, kind, n_ovl),
    work=budget.mixing_work,
    uses_gpu=_uses_gpu,
)
def segment_features(study: Study, kind: str, fold: int, n_ovl: int) -> Job:
    """Mix a fold's segments, and compute one kind of feature."""
    background = study.segments.background
    arguments = {
        "corpus": corpus_files(study),
        "draws": draw.file(study, fold),
        **_extraction(study, kind),
        "overlap": n_ovl,
        "background_root": background.source if background else None,
    }
    return Job(
        "weaksound.paper.mixing.segment_features:segment_features",
        arguments,
        code=[study.kind_of(kind).code],
        sources=corpus_audio(study) + background_audio(study),
        still_holds=partial(has_todays_weights, segment_features.file(study, kind, fold, n_ovl)),
    )


@once_per_study
def corpus_shards(study: Study) -> list[int]:
    """Return the shards of the corpus. One that is not unpacked yet cannot be divided."""
    if not is_folder(study):
        return [WHOLE]
    sizes = {path: os.path.getsize(path) for path in corpus_audio(study) if os.path.exists(path)}
    return list(plan_shards(sizes)) or [WHOLE]


def recording_files(study: Study, key: RunKey) -> dict[str, Path]:
    """Return the recordings' features of each kind that a run reads."""
    kinds = study.feature_kinds(key.model, whole_recordings=key.whole_recordings)
    return {kind: join_recordings.file(study, kind) for kind in kinds}


def encoder_file(study: Study, kind: str) -> Path | None:
    """Return the fetched weights of a kind of feature, if it needs any."""
    return fetch_encoder.file(study, kind) if study.kind_of(kind).fetch else None


def _has_its_shards(view: Path, shards: list[Path]) -> bool:
    return not view.exists() or all(shard.with_suffix(".h5").exists() for shard in shards)


def _extraction(study: Study, kind: str) -> dict[str, Any]:
    return {
        "spec": study.feature_spec(kind),
        "encoder": encoder_file(study, kind),
        "device": study.device_of(study.kind_of(kind)),
    }
