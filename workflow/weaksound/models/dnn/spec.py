"""The settings and needs of `dnn`. config.yaml explains every key."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveInt

from weaksound.core.section import Section
from weaksound.models.registry import Entry, register_model


class DnnSettings(Section):
    """A multilayer perceptron on constant-Q slices."""

    hidden: list[Annotated[int, Field(ge=1, le=10_000)]] = [128, 128]
    weight_decay: NonNegativeFloat = 0.01
    epochs: PositiveInt = 30


register_model("dnn", Entry("DNN", "weaksound.models.dnn.model:Dnn", DnnSettings, "cqt"))
