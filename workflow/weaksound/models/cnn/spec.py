"""The settings and needs of `cnn`. config.yaml explains every key."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from weaksound.core.section import Section
from weaksound.models.cnn.schedule import cap
from weaksound.models.registry import Cost, Entry, register_model


class CnnSettings(Section):
    """The paper's convolutional network."""

    recipe: Literal["ours", "paper"] = "ours"
    loss: Literal["bce", "masked", "lq"] = "bce"
    masked_share: Annotated[float, Field(ge=0, lt=1)] = 0.05
    q: Annotated[float, Field(gt=0, le=1)] = 0.7
    learning_rate: PositiveFloat = 0.001
    batch_size: PositiveInt = 4
    max_segments: PositiveInt | None = None
    validate_every: PositiveInt | None = None
    patience: PositiveInt | None = None
    validation_segments: PositiveInt = 400
    log_floor: PositiveFloat = 0.01
    padding: Literal["batch", "longest"] = "batch"
    precision: Literal["float32", "bfloat16"] = "float32"


def cnn_entry(
    title: str,
    code: str | type,
    settings: type[CnnSettings] = CnnSettings,
    *,
    unlabelled: bool = False,
) -> Entry:
    """Describe the CNN or a class derived from it, which without `settings` reads its block."""
    return Entry(
        title,
        code,
        settings,
        cuda=True,
        section="cnn" if settings is CnnSettings else None,
        cost=Cost(seconds=200, seen=cap),
        min_bands=30,
        unlabelled=unlabelled,
    )


register_model("cnn", cnn_entry("CNN", "weaksound.models.cnn.model:Cnn"))
