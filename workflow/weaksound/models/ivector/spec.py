"""The settings and needs of `ivector`. config.yaml explains every key."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from weaksound.core.section import Section, Several
from weaksound.models.registry import Entry, register_model


class IvectorSettings(Section):
    """I-vectors of MFCC frames, and a logistic regression on them."""

    coefficients: PositiveInt = 10
    components: Annotated[int, Field(ge=1, le=1024)] = 16
    dimensions: Annotated[int, Field(ge=1, le=400)] = 100
    iterations: PositiveInt = 5
    c: Several[PositiveFloat] = [0.003, 0.01, 0.1]


register_model(
    "ivector", Entry("i-vector", "weaksound.models.ivector.model:Ivector", IvectorSettings)
)
