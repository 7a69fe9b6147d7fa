"""The settings and needs of `mil_linear`, `mil_network`, and `mil`, which chooses between them.

All three read the ``mil`` block, whose keys config.yaml explains.
"""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from weaksound.core.section import Section
from weaksound.models.detector_settings import LinearSettings
from weaksound.models.registry import Entry, Form, register_model


class NetworkSettings(Section):
    """Those of `mil_network`."""

    steps: PositiveInt = 700
    max_epochs: PositiveInt = 30
    batch_frames: Annotated[int, Field(ge=100, le=1_000_000)] = 4000
    learning_rate: PositiveFloat = 0.004
    channels: Annotated[int, Field(ge=4, le=2048)] = 96
    step_loss: NonNegativeFloat = 1
    augmentation: Annotated[float, Field(ge=0, le=10)] = 1
    exemplar_worth: NonNegativeFloat = 10
    guessing_rounds: NonNegativeInt = 2


class MilSettings(NetworkSettings, LinearSettings):
    """Those of both models, and which of them `mil` is on whole recordings."""

    on_recordings: Literal["linear", "network"] = "linear"


_LINEAR = Form(
    "weaksound.detector.model:Detector",
    "modulation",
    cross_validates=True,
    streams=True,
    name="mil_linear",
    ignores=tuple(NetworkSettings.model_fields),
)
_NETWORK = Form(
    "weaksound.models.mil_network.model:MilNetwork",
    "mel",
    cuda=True,
    name="mil_network",
    ignores=tuple(LinearSettings.model_fields),
    unlabelled=True,
)


def _by_task(settings: MilSettings, whole_recordings: bool) -> Form:
    return _LINEAR if whole_recordings and settings.on_recordings == "linear" else _NETWORK


def _always(title: str, form: Form) -> None:
    """Register one of the two models under its own name."""
    fixed = replace(form, ignores=(*form.ignores, "on_recordings"))
    entry = Entry(title, fixed.code, MilSettings, fixed.features, "optional", fixed.cuda, "mil")
    register_model(fixed.name, replace(entry, form=lambda settings, whole_recordings: fixed))


_always("MIL, linear", _LINEAR)
_always("MIL, network", _NETWORK)
_MIL = Entry("MIL", _NETWORK.code, MilSettings, exemplars="optional", cuda=True, form=_by_task)
register_model("mil", _MIL)
register_model(
    "mil_no_exemplars", replace(_MIL, title="MIL, no exemplars", exemplars="unused", section="mil")
)
