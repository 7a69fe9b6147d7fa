"""The settings and needs of `mil`. config.yaml explains every key."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from weaksound.core.section import Section
from weaksound.models.registry import Entry, register_model


class MilSettings(Section):
    """The multiple-instance network."""

    steps: PositiveInt = 700
    max_epochs: PositiveInt = 30
    batch_frames: Annotated[int, Field(ge=100, le=1_000_000)] = 4000
    learning_rate: PositiveFloat = 0.004
    channels: Annotated[int, Field(ge=4, le=2048)] = 96
    step_loss: NonNegativeFloat = 1
    augmentation: Annotated[float, Field(ge=0, le=10)] = 1
    exemplar_worth: NonNegativeFloat = 10


_CODE = "weaksound.models.mil.model:Mil"
register_model("mil", Entry("MIL", _CODE, MilSettings, exemplars="optional", cuda=True))
register_model(
    "mil_no_exemplars", Entry("MIL, no exemplars", _CODE, MilSettings, cuda=True, section="mil")
)
