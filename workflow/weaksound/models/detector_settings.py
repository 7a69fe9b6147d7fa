"""The settings that `mil` and `pretrained` share. config.yaml explains every key."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from weaksound.core.section import Section


class LinearSettings(Section):
    """The linear multiple-instance model."""

    dimensions: Annotated[int, Field(ge=2, le=8192)] = 384
    penalty: PositiveFloat = 0.003
    iterations: PositiveInt = 30
