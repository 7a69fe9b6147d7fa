"""Settings of mixing and labelling."""

from typing import Annotated, Literal

from pydantic import Field

from weaksound.core.section import Section, Several, Text

SegmentCount = Annotated[int, Field(ge=1, le=1_000_000)]
Omission = Literal["random", "quietest", "by_class"]


class BackgroundSettings(Section):
    """Recorded noise under every segment."""

    source: Text
    snr_db: Annotated[Several[Annotated[float, Field(ge=-100, le=200)]], Field(max_length=2)] = [
        0,
        20,
    ]


class SegmentSettings(Section):
    """How many events a segment holds, and how many segments each set has."""

    events: Annotated[int, Field(ge=1, le=100)] = 5
    train: SegmentCount = 10_000
    validation: SegmentCount = 2_000
    test: SegmentCount = 200
    background: BackgroundSettings | None = None


class LabelSettings(Section):
    """Which events lose their label or get a wrong one, and how many segments have none."""

    omission: Omission = "random"
    wrong: Annotated[float, Field(ge=0, le=1)] = 0
    unlabelled: Annotated[float, Field(ge=0, lt=1)] = 0

    def counts(self, n_tr: int) -> tuple[int, int]:
        """Return how many of a run's segments are labelled, and how many are not."""
        unlabelled = round(n_tr * self.unlabelled)
        return n_tr - unlabelled, unlabelled
