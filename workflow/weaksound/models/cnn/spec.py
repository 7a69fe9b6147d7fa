"""The settings and needs of `cnn`. config.yaml explains every key."""

from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from weaksound.core.section import Section
from weaksound.models.cnn.schedule import cap
from weaksound.models.registry import Cost, Entry, register_model


class CnnSettings(Section):
    """The paper's convolutional network."""

    recipe: Literal["ours", "paper"] = "ours"
    learning_rate: PositiveFloat = 0.001
    batch_size: PositiveInt = 4
    max_segments: PositiveInt | None = None
    validate_every: PositiveInt | None = None
    patience: PositiveInt | None = None
    validation_segments: PositiveInt = 400
    log_floor: PositiveFloat = 0.01
    padding: Literal["batch", "longest"] = "batch"
    precision: Literal["float32", "bfloat16"] = "float32"


register_model(
    "cnn",
    Entry(
        "CNN",
        "weaksound.models.cnn.model:Cnn",
        CnnSettings,
        cuda=True,
        cost=Cost(seconds=200, seen=cap),
        min_bands=30,
    ),
)
