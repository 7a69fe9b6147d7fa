"""The settings of constant-Q magnitudes."""

from typing import Annotated, Literal

from pydantic import Field

from weaksound.core.section import Section
from weaksound.features.registry import FeatureKind, register_features


class CqtSettings(Section):
    """The ``cqt`` block: constant-Q magnitudes up to ``features.fmax``, pooled into slices."""

    fmin: Annotated[float, Field(ge=10)] = 40
    bins_per_octave: Annotated[int, Field(ge=4, le=96)] = 12
    slice_ms: Annotated[float, Field(ge=10, le=60_000)] = 250
    pooling: Literal["mean", "mean_and_spread"] = "mean_and_spread"


register_features(
    "cqt",
    FeatureKind(
        "weaksound.features.cqt.extractor:ConstantQ", CqtSettings, shares=("fmax", "sample_rate")
    ),
)
