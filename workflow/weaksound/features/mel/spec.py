"""The settings of mel magnitudes."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from weaksound.core.section import Section
from weaksound.features.registry import FeatureKind, register_features


class MelSettings(Section):
    """The ``features`` block: mel magnitudes."""

    bands: Annotated[int, Field(ge=4, le=512)] = 40
    fmin: NonNegativeFloat = 300
    fmax: PositiveFloat = 18_000
    frame_ms: Annotated[float, Field(ge=1, le=1000)] = 25
    hop_ms: Annotated[float, Field(ge=1, le=1000)] = 10
    sample_rate: Annotated[int, Field(ge=1000, le=768_000)] | None = None

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.fmin >= self.fmax:
            raise ValueError(f"fmin ({self.fmin:g}) must lie below fmax ({self.fmax:g})")
        return self


register_features(
    "mel",
    FeatureKind(
        "weaksound.features.mel.extractor:Mel", MelSettings, section="features", seconds=20
    ),
)
