"""The settings and needs of `mil`. config.yaml explains every key."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from weaksound.models.linear.settings import LinearSettings
from weaksound.models.registry import Entry, Form, register_model


class MilSettings(LinearSettings):
    """The linear model on whole recordings, and the network on mixtures."""

    on_recordings: Literal["linear", "network"] = "linear"
    steps: PositiveInt = 700
    max_epochs: PositiveInt = 30
    batch_frames: Annotated[int, Field(ge=100, le=1_000_000)] = 4000
    learning_rate: PositiveFloat = 0.004
    channels: Annotated[int, Field(ge=4, le=2048)] = 96
    step_loss: NonNegativeFloat = 1
    augmentation: Annotated[float, Field(ge=0, le=10)] = 1
    exemplar_worth: NonNegativeFloat = 10


_NETWORK = "weaksound.models.mil.model:Mil"


def _form(settings: MilSettings, whole_recordings: bool) -> Form:
    if whole_recordings and settings.on_recordings == "linear":
        return Form("weaksound.models.linear.model:LinearMil", "modulation", streams=True)
    return Form(_NETWORK, "mel", cuda=True)


_MIL = Entry("MIL", _NETWORK, MilSettings, exemplars="optional", cuda=True, form=_form)
register_model("mil", _MIL)
register_model(
    "mil_no_exemplars", replace(_MIL, title="MIL, no exemplars", exemplars="unused", section="mil")
)
