"""Memory and run time to ask a scheduler for.

The corpus is not indexed yet when jobs are planned, so these assume events of two seconds, and a
core several times slower than a recent one. Every further attempt doubles them.
"""

import math
import os
from collections.abc import Iterable

from weaksound.pipeline.plan import Run
from weaksound.settings.study import Study

_INTERPRETER_MB = 1500
_FRAMES_PER_EVENT = 200
# Copies of the features in memory, and seconds per million frames of training data.
_COPIES = {"lrm_nmd": 3}
_SECONDS = {"lrm_nmd": 5, "cnn": 200, "cqt": 300, "mel": 20}


def segment_frames(settings: Study, n_ovl: int) -> float:
    """Return the assumed length of a segment."""
    return _FRAMES_PER_EVENT * (1 + (settings.segments.events - 1) * (1 - n_ovl / 100))


def scaled(amount: float, attempt: int) -> int:
    """Return `amount`, doubled for every earlier attempt."""
    return math.ceil(amount * 2.0 ** (attempt - 1))


def mixing_minutes(settings: Study, kind: str, n_ovl: int) -> float:
    """Return the time to compute one file of segment features."""
    segments = settings.segments.train + settings.segments.validation + settings.segments.test
    return 5 + segments * segment_frames(settings, n_ovl) / 1e6 * _SECONDS[kind] / 60


def run_mb(settings: Study, run: Run) -> float:
    """Return the memory of one run."""
    segments = run.n_tr * _COPIES.get(run.model, 2) + settings.segments.validation
    frames = segments * segment_frames(settings, run.n_ovl)
    return _INTERPRETER_MB + frames * settings.features.bands * 4 / 1e6


def run_minutes(settings: Study, run: Run) -> float:
    """Return the time of one run."""
    block = settings.settings_of(run.model).model_dump()
    seen = block.get("max_segments") or 30_000 + run.n_tr * block.get("iterations", 10)
    frames: float = seen * segment_frames(settings, run.n_ovl)
    return 10 + frames / 1e6 * _SECONDS.get(run.model, 5) / 60


def recordings_mb(features: Iterable[str], attempt: int) -> int:
    """Return the memory of a job on whole recordings, from its feature files once they exist."""
    stored = sum(os.path.getsize(path) for path in features if os.path.exists(path))
    return scaled(2 * _INTERPRETER_MB + 5 * stored / 1e6, attempt)
