"""All that a plug-in imports; docs/adding-a-model.md explains it."""

from weaksound.core.clips import Array, Clips
from weaksound.core.errors import InputError
from weaksound.core.scores import Scores, shares
from weaksound.core.section import Section
from weaksound.features.encoder import Encoder
from weaksound.features.extractor import Extractor
from weaksound.features.registry import FeatureKind, register_features
from weaksound.models.base import Curve, FrameModel, Labelled, Model, TrainingData
from weaksound.models.registry import Cost, Entry, register_model

__all__ = [
    "Array",
    "Clips",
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
    "register_features",
    "register_model",
    "shares",
]
