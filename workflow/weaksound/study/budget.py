"""Memory and run time to ask a scheduler for.

The corpus is not indexed yet when jobs are planned, so these assume events of two seconds, and a
core several times slower than a recent one. Every further attempt doubles them.
"""

import math

from weaksound.core.tables import read_table
from weaksound.study.plan import RunKey
from weaksound.study.settings import Study
from weaksound.study.steps.corpus import audio_file
from weaksound.study.steps.features import recording_files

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


def extraction_minutes(study: Study, kind: str) -> float:
    """Return the time to compute the recordings' features; from their length once it is known."""
    hours = (
        read_table(table)["seconds"].sum() / 3600 if (table := audio_file(study)).exists() else 0
    )
    return 60 + float(hours) * 0.36 * study.kind_of(kind).seconds / 60


def training_mb(study: Study, run: RunKey) -> float:
    """Return the memory of training; on whole recordings, from their features once they exist."""
    if run.n_tr is None or run.n_ovl is None:
        files = recording_files(study, run).values()
        stored = sum(path.stat().st_size for path in files if path.exists())
        streams = all(form.streams for form in study.forms_behind(run.model, whole_recordings=True))
        return 2 * _INTERPRETER_MB + (0.2 if streams else 5) * stored / 1e6
    segments = run.n_tr * study.entry_of(run.model).cost.copies + study.segments.validation
    return (
        _INTERPRETER_MB
        + segments * segment_frames(study, run.n_ovl) * study.features.bands * 4 / 1e6
    )


def training_minutes(study: Study, run: RunKey) -> float:
    """Return the time of training."""
    if run.n_tr is None or run.n_ovl is None:
        return _WHOLE_RECORDINGS_MINUTES
    cost = study.entry_of(run.model).cost
    frames = cost.seen(study.settings_of(run.model), run.n_tr) * segment_frames(study, run.n_ovl)
    return 10 + frames / 1e6 * cost.seconds / 60


def scoring_mb(study: Study, run: RunKey) -> float:
    """Return the memory of scoring."""
    return 2000 if run.n_tr else training_mb(study, run)


def scoring_minutes(study: Study, run: RunKey) -> float:
    """Return the time of scoring."""
    return 2 + study.segments.test / 200 if run.n_tr else 15
