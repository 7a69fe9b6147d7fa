"""Settings of mixing, labelling and feature extraction."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from weaksound.settings.section import Section

# Named, not imported, so that an edit to one kind of feature leaves the other's files valid.
EXTRACTORS = {"mel": "weaksound.features.mel:Mel", "cqt": "weaksound.features.cqt:ConstantQ"}

SegmentCount = Annotated[int, Field(ge=1, le=1_000_000)]
Omission = Literal["random", "quietest", "by_class"]


class SegmentSettings(Section):
    """How many events a segment holds, and how many segments each set has."""

    events: Annotated[int, Field(ge=1, le=100)] = 5
    train: SegmentCount = 10_000
    validation: SegmentCount = 2_000
    test: SegmentCount = 200


class LabelSettings(Section):
    """Which events of a segment lose their label."""

    omission: Omission = "random"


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


class CqtSettings(Section):
    """The ``cqt`` block: constant-Q magnitudes up to ``features.fmax``, pooled into slices."""

    fmin: Annotated[float, Field(ge=10)] = 40
    bins_per_octave: Annotated[int, Field(ge=4, le=96)] = 12
    slice_ms: Annotated[float, Field(ge=10, le=60_000)] = 250
    pooling: Literal["mean", "mean_and_spread"] = "mean_and_spread"
