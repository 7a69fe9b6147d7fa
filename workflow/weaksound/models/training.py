"""Training any model of the registry, or fusing trained ones."""

import ctypes
import platform
from dataclasses import replace
from typing import Any

import numpy as np

from weaksound.errors import InputError
from weaksound.models.base import Curve, TrainingData
from weaksound.models.registry import MODELS
from weaksound.models.stored import StoredModel, build_model
from weaksound.models.thresholds import choose_thresholds

_THRESHOLD_CLIPS = 100
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    """Stop glibc from returning large blocks: faulting them in again can cost a third of a step."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)  # the most that every glibc accepts
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)


def train_model(
    name: str,
    settings: dict[str, Any],
    data: dict[str, TrainingData],
    *,
    members: list[StoredModel],
    classes: list[str],
    features: dict[str, dict[str, Any]],
    seed: int,
    device: str,
) -> tuple[StoredModel, Curve]:
    """Fit `name`, or fuse `members`. `data` and `features` are keyed by the kind of feature."""
    entry, curve = MODELS[name], []
    parts = {key: part for member in members for key, part in member.parts.items()}
    if entry.code is not None:
        own = data[entry.features]
        parts[name] = build_model(name, settings, device)
        curve = parts[name].fit(
            replace(own, exemplars=None) if entry.exemplars == "unused" else own, seed
        )
        if not all(np.isfinite(array).all() for array in parts[name].weights.values()):
            raise InputError(f"{name}: training diverged; go back towards its default settings")

    some = next(iter(data.values()))
    model = StoredModel(name, parts, classes, features, some.single_label, np.empty(0))
    validation = {kind: value.validation.sample(_THRESHOLD_CLIPS) for kind, value in data.items()}
    scores = model.tag({kind: value.clips for kind, value in validation.items()})
    model.thresholds = choose_thresholds(scores, next(iter(validation.values())).labels)
    return model, curve
