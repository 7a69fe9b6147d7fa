"""The settings and needs of `fusion`. config.yaml explains every key."""

from typing import Annotated

from pydantic import Field

from weaksound.core.section import Section
from weaksound.models.registry import Entry, register_model


class FusionSettings(Section):
    """Late fusion."""

    models: Annotated[list[str], Field(min_length=2)] = ["mfcc_svm", "tnmf", "mil"]


register_model("fusion", Entry("Fusion", None, FusionSettings))
