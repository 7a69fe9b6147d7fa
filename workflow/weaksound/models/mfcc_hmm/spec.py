"""The settings and needs of `mfcc_hmm`. config.yaml explains every key."""

from typing import Annotated

from pydantic import Field, PositiveInt

from weaksound.core.section import Section
from weaksound.models.registry import Entry, register_model


class MfccHmmSettings(Section):
    """Hidden Markov models of MFCC frames."""

    coefficients: PositiveInt = 20
    states: Annotated[int, Field(ge=1, le=256)] = 16
    iterations: PositiveInt = 5


register_model(
    "mfcc_hmm", Entry("MFCC-HMM", "weaksound.models.mfcc_hmm.model:MfccHmm", MfccHmmSettings)
)
