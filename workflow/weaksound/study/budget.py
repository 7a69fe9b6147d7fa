"""Memory and run time to ask a scheduler for.

The corpus is not indexed yet when jobs are planned, so these assume events of two seconds, and a
core several times slower than a recent one. Every further attempt doubles them.
"""

import math
from collections.abc import Iterable
from pathlib import Path

from weaksound.features.registry import FeatureKind
from weaksound.store.tree import SHARD_HOURS
from weaksound.study.plan import RunKey
from weaksound.study.settings import Study

_INTERPRETER_MB = 1500
_FRAMES_PER_EVENT = 200
_WHOLE_RECORDINGS_MINUTES = 240


def segment_frames(study: Study, n_ovl: int) -> float:
    """Return the assumed length of a segment."""
    return _FRAMES_PER_EVENT * (1 + (study.segments.events - 1) * (1 - n_ovl / 100))


def scaled(amount: float, attempt: int) -> int:
    """Return `amount`, doubled for every earlier attempt."""
    return math.ceil(amount * 2.0 ** (attempt - 1))


def mixing_minutes(study: Study, kind: str, n_ovl: int) -> float:
    """Return the time to compute one file of segment features."""
    segments = study.segments.train + study.segments.validation + study.segments.test
    return 5 + segments * segment_frames(study, n_ovl) / 1e6 * study.kind_of(kind).seconds / 60


def extraction_minutes(kinds: list[FeatureKind], shards: int = 1) -> float:
    """Return the time to compute some kinds of feature for some shards."""
    seconds_per_hour = 0.36 * sum(kind.seconds for kind in kinds)
    return 60 + shards * SHARD_HOURS * seconds_per_hour / 60


def training_mb(study: Study, key: RunKey, features: Iterable[Path] = ()) -> float:
    """Return the memory of training; on whole recordings, from their `features` once they exist."""
    if key.n_tr is None or key.n_ovl is None:
        stored = sum(path.stat().st_size for path in features if path.exists())
        streams = all(form.streams for form in study.forms_behind(key.model, whole_recordings=True))
        return 2 * _INTERPRETER_MB + (0.2 if streams else 5) * stored / 1e6
    segments = key.n_tr * study.entry_of(key.model).cost.copies + study.segments.validation
    return (
        _INTERPRETER_MB
        + segments * segment_frames(study, key.n_ovl) * study.features.bands * 4 / 1e6
    )


def training_minutes(study: Study, key: RunKey) -> float:
    """Return the time of training."""
    if key.n_tr is None or key.n_ovl is None:
        return _WHOLE_RECORDINGS_MINUTES
    cost = study.entry_of(key.model).cost
    frames = cost.seen(study.settings_of(key.model), key.n_tr) * segment_frames(study, key.n_ovl)
    return 10 + frames / 1e6 * cost.seconds / 60


def scoring_minutes(study: Study, key: RunKey) -> float:
    """Return the time of scoring."""
    return 2 + study.segments.test / 200 if key.n_tr else 15
