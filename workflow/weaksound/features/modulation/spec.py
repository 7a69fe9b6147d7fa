"""The settings of modulation features."""

from pydantic import PositiveFloat

from weaksound.core.section import Section
from weaksound.features.registry import FeatureKind, register_features


class ModulationSettings(Section):
    """The ``modulation`` block."""

    fmax: PositiveFloat | None = None


register_features(
    "modulation",
    FeatureKind(
        "weaksound.features.modulation.extractor:Modulation", ModulationSettings, seconds=30
    ),
)
