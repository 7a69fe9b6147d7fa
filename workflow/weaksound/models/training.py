"""Fitting any model of the registry."""

from dataclasses import replace
from typing import Any

import numpy as np

from weaksound.core.errors import InputError
from weaksound.models.base import Curve, TrainingData
from weaksound.models.registry import MODELS
from weaksound.models.stored import Part


def fit_part(
    registered: str,
    settings: dict[str, Any],
    data: TrainingData,
    *,
    seed: int,
    device: str,
    kind: str | None = None,
) -> tuple[Part, Curve]:
    """Return a trained model, which has seen exemplars only if its entry asks for them."""
    if MODELS[registered].exemplars == "unused":
        data = replace(data, exemplars=None)
    part = Part.untrained(
        registered, settings, device, kind=kind, whole_recordings=data.whole_recordings
    )
    curve = part.model.fit(data, seed)
    if not all(np.isfinite(array).all() for array in part.model.weights.values()):
        raise InputError(f"{registered}: training diverged; go back towards its default settings")
    return part, curve
