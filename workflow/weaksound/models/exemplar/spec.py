"""The settings and needs of `exemplar`. config.yaml explains every key."""

from typing import Annotated

from pydantic import Field, PositiveInt

from weaksound.core.section import Section
from weaksound.models.registry import Entry, register_model


class ExemplarSettings(Section):
    """Nearest-frame matching against the exemplars."""

    coefficients: Annotated[int, Field(ge=2)] = 13
    smoothing: PositiveInt = 15


register_model(
    "exemplar",
    Entry(
        "Exemplars alone",
        "weaksound.models.exemplar.model:Exemplar",
        ExemplarSettings,
        exemplars="required",
    ),
)
