"""How embeddings describe themselves. A model names the encoder, in its own settings."""

from importlib.util import find_spec
from pathlib import Path

from weaksound.core.errors import InputError
from weaksound.features.modulation.spec import ModulationSettings
from weaksound.features.registry import FeatureKind, register_features

SETTINGS_FILES = ("config.json", "preprocessor_config.json")
"""The bytes of these are stored among an encoder's weights."""
ALLOWS_BFLOAT16 = "weaksound_allows_bfloat16"
"""A key that is added to the stored config.json. Models of version 2 lack it: they learned from
float32 embeddings, and would not keep their events."""
JOINED_FRAMES = "weaksound_joined_frames"
"""Another such key: so many frames share one pass through Whisper's feed-forward blocks."""


def require_library(model_type: str) -> None:
    """Refuse an encoder that needs transformers, where that is not installed."""
    if model_type != "whisper" and find_spec("transformers") is None:
        raise InputError(
            f"pretrained.encoder: a '{model_type}' model runs on transformers, which is not "
            "installed; run pip install 'transformers>=5,<6', or install weaksound[transformers]"
        )


def files_in_folder(*, encoder: str, **_: object) -> list[Path]:
    """Return the files of an encoder that is a folder, and none for a name on Hugging Face."""
    folder = Path(encoder).expanduser()
    return sorted(folder.iterdir()) if folder.is_dir() else []


register_features(
    "embedding",
    FeatureKind(
        "weaksound.features.embedding.extractor:Embedding",
        ModulationSettings,
        section="modulation",
        seconds=400,
        fetch="weaksound.features.embedding.checkpoint:fetch_encoder",
        fetch_reads=files_in_folder,
        cuda=True,
    ),
)
