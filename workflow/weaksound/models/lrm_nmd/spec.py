"""The settings and needs of `lrm_nmd`. config.yaml explains every key."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from weaksound.core.section import Section
from weaksound.models.registry import Cost, Entry, register_model


class LrmNmdSettings(Section):
    """Low-resolution multi-label non-negative matrix deconvolution."""

    iterations: NonNegativeInt = 200
    tolerance: NonNegativeFloat = 0.0025
    inference_iterations: PositiveInt = 50
    atom_frames: Annotated[int, Field(ge=1, le=1000)] = 40
    sparsity: NonNegativeFloat = 5
    label_weight: NonNegativeFloat = 5
    unlabelled_weight: NonNegativeFloat = 0.03
    scale: PositiveFloat = 0.25


register_model(
    "lrm_nmd",
    Entry(
        "LRM-NMD",
        "weaksound.models.lrm_nmd.model:LrmNmd",
        LrmNmdSettings,
        exemplars="required",
        cuda=True,
        cost=Cost(copies=3, seen=lambda settings, clips: settings.iterations * clips),
        has_atoms=True,
        unlabelled=True,
    ),
)
