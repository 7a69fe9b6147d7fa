"""What jobs cost: the memory and time to ask a scheduler for, and the `Work` to expect.

A request must be enough. It assumes events of two seconds, a slow core and training up to the
cap, and every further attempt doubles it. `Work` is what is likely on a recent core.
"""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from weaksound.features.registry import FeatureKind
from weaksound.models.cnn.spec import CnnSettings
from weaksound.models.lrm_nmd.spec import LrmNmdSettings
from weaksound.models.mil.spec import MilSettings
from weaksound.store.tree import SHARD_HOURS
from weaksound.study.corpus_size import CorpusSize
from weaksound.study.plan import RunKey, segment_counts
from weaksound.study.settings import Study

_INTERPRETER_MB = 1500
_FRAMES_PER_EVENT = 200
_WHOLE_RECORDINGS_MINUTES = 240

# These were measured on the machine of docs/performance.md.
_SLOW_CORE = 6
"""How many times as long the core takes that models and features state their seconds for."""
_START_SECONDS, _START_WITH_TORCH = 1, 2.5
_FRAMES_PER_SECOND = 100
_FEATURES_MB_PER_SECOND = 0.025
_LIKELY_CLASSES = 20
_NMD_ITERATIONS = 35
_CNN_FRAMES_PER_UPDATE = 400
"""An update's fixed cost, as frames."""
_MIL_SECONDS_PER_FRAME = 4.5e-6


class Work(NamedTuple):
    """What one job is likely to take."""

    seconds: float
    megabytes: float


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


def indexing_work(study: Study, size: CorpusSize) -> Work:
    """Return the work of reading every recording once."""
    return Work(_START_SECONDS + 0.003 * size.recordings * size.seconds, 0.005 * size.recordings)


def synthesis_work(study: Study, size: CorpusSize) -> Work:
    """Return the work of generating the built-in corpus."""
    return Work(_START_SECONDS + 0.005 * size.recordings, 0.04 * size.recordings)


def features_work(study: Study, kind: str, audio_seconds: float) -> Work:
    """Return the work of computing and storing the features of that much audio."""
    seconds = audio_seconds / 10_000 * study.kind_of(kind).seconds / _SLOW_CORE
    mel_mb = study.features.bands * 4 / study.features.hop_ms / 1000
    megabytes = audio_seconds * (mel_mb if kind == "mel" else _FEATURES_MB_PER_SECOND)
    return Work(_START_SECONDS + seconds, megabytes)


def mixing_work(study: Study, size: CorpusSize, kind: str, fold: int, n_ovl: int) -> Work:
    """Return the work of one file of segment features."""
    segments = study.segments.train + study.segments.validation + study.segments.test
    return features_work(study, kind, segments * _clip_seconds(study, size, n_ovl))


def training_work(study: Study, size: CorpusSize, key: RunKey) -> Work:
    """Return the work of training until the model is likely to stop."""
    if study.members(key.model):
        return Work(_START_WITH_TORCH, 2)
    settings, cost = study.settings_of(key.model), study.entry_of(key.model).cost
    labelled, unlabelled = segment_counts(study, key)
    clips = labelled + unlabelled if key.n_tr else size.recordings
    frames = _FRAMES_PER_SECOND * _clip_seconds(study, size, key.n_ovl)
    seen, seconds_per_frame = cost.seen(settings, clips), cost.seconds / _SLOW_CORE / 1e6
    if isinstance(settings, CnnSettings):
        seen = min(seen, _likely_cnn_segments(study, key, settings, clips))
        frames += _CNN_FRAMES_PER_UPDATE / settings.batch_size
    elif isinstance(settings, LrmNmdSettings) and settings.tolerance:
        seen = min(seen, _NMD_ITERATIONS * clips)
    elif isinstance(settings, MilSettings) and key.n_tr:
        in_all_steps = settings.steps * settings.batch_frames / frames
        seen = min(max(in_all_steps, 2 * labelled), settings.max_epochs * labelled)
        if unlabelled:  # a round is a sixth of the steps, or an epoch
            seen += settings.guessing_rounds * max(in_all_steps / 6, clips)
        seconds_per_frame = _MIL_SECONDS_PER_FRAME
    return Work(_START_WITH_TORCH + seen * frames * seconds_per_frame, 0.7)


def scoring_work(study: Study, size: CorpusSize, key: RunKey) -> Work:
    """Return the work of scoring the test sets, and of storing a score for every frame."""
    audio_seconds = size.recordings * size.seconds / study.parts
    if key.n_tr:
        audio_seconds += study.segments.test * _clip_seconds(study, size, key.n_ovl)
    frames = _FRAMES_PER_SECOND * audio_seconds
    return Work(_START_WITH_TORCH + 15e-6 * frames, frames * _LIKELY_CLASSES * 4 / 1e6)


def _likely_cnn_segments(study: Study, key: RunKey, settings: CnnSettings, clips: int) -> float:
    """Return how many it sees before it stops. With more labels, a small set gains for longer."""
    labelled_share = key.n_lbl / study.segments.events if key.n_lbl else 1
    likely = 2000 + 6000 * labelled_share + 5 * clips
    return (3 if settings.recipe == "paper" else 1) * likely + (settings.patience or 0)


def _clip_seconds(study: Study, size: CorpusSize, n_ovl: int | None) -> float:
    """Return the likely length of a segment, or with no overlap given, that of a recording."""
    if n_ovl is None:
        return size.seconds
    # The last event is the longest, and is always heard to its end.
    events, longest = study.segments.events, math.cbrt(study.segments.events)
    return size.seconds * (longest + (events - longest) * (1 - n_ovl / 100))
