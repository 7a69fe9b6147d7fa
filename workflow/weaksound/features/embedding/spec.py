"""How embeddings describe themselves. A model names the encoder, in its own settings."""

from weaksound.features.modulation.spec import ModulationSettings
from weaksound.features.registry import FeatureKind, register_features

SETTINGS_FILES = ("config.json", "preprocessor_config.json")
"""The bytes of these are stored among an encoder's weights."""

register_features(
    "embedding",
    FeatureKind(
        "weaksound.features.embedding.extractor:Embedding",
        ModulationSettings,
        section="modulation",
        seconds=400,
        fetch="weaksound.features.embedding.checkpoint:fetch_encoder",
        cuda=True,
    ),
)
