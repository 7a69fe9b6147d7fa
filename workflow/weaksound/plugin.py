"""All that a plug-in imports; docs/adding-a-model.md explains it."""

from typing import TYPE_CHECKING

from weaksound.core.clips import Array, Clips
from weaksound.core.errors import InputError
from weaksound.core.scores import Scores, shares
from weaksound.core.section import Section
from weaksound.features.encoder import Encoder
from weaksound.features.extractor import Extractor
from weaksound.features.registry import FeatureKind, register_features
from weaksound.models.base import Curve, FrameModel, Labelled, Model, TrainingData
from weaksound.models.cnn.spec import CnnSettings, cnn_entry
from weaksound.models.registry import Cost, Entry, register_model

if TYPE_CHECKING:
    from weaksound.models.cnn.model import Cnn
else:

    def __getattr__(name: str) -> type:
        """Import the CNN, and with it torch, only for a plug-in that asks for it."""
        if name != "Cnn":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from weaksound.models.cnn.model import Cnn

        return Cnn


__all__ = [
    "Array",
    "Clips",
    "Cnn",
    "CnnSettings",
    "Cost",
    "Curve",
    "Encoder",
    "Entry",
    "Extractor",
    "FeatureKind",
    "FrameModel",
    "InputError",
    "Labelled",
    "Model",
    "Scores",
    "Section",
    "TrainingData",
    "cnn_entry",
    "register_features",
    "register_model",
    "shares",
]
