"""The settings and needs of `mfcc_gmm`. config.yaml explains every key."""

from typing import Annotated

from pydantic import Field, PositiveInt

from weaksound.core.section import Section
from weaksound.models.registry import Entry, register_model


class MfccGmmSettings(Section):
    """Gaussian mixtures of MFCC frames."""

    coefficients: PositiveInt = 20
    components: Annotated[int, Field(ge=1, le=1024)] = 16


register_model(
    "mfcc_gmm", Entry("MFCC-GMM", "weaksound.models.mfcc_gmm.model:MfccGmm", MfccGmmSettings)
)
