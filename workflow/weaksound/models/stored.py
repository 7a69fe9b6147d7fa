"""A trained model with all that is needed to use it, and its HDF5 file."""

import json
import pkgutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from weaksound.clips import Array, Clips
from weaksound.errors import InputError
from weaksound.models.base import FrameModel, Model, shares
from weaksound.models.registry import MODELS
from weaksound.storage import create_hdf5, open_hdf5


def build_model(name: str, settings: dict[str, Any], device: str = "cpu") -> Model[Any]:
    """Return an untrained model of the registry."""
    entry = MODELS[name]
    assert entry.code is not None, "a fusion is made of trained models"
    model: Model[Any] = pkgutil.resolve_name(entry.code)(entry.settings(**settings), device)
    return model


@dataclass
class StoredModel:
    """One model, or the late fusion of several: the geometric mean of their scores."""

    name: str
    parts: dict[str, Model[Any]]
    classes: list[str]
    features: dict[str, dict[str, Any]]
    """The settings of each kind of feature that the parts read."""
    single_label: bool
    thresholds: Array
    """Per class, the `tag` score from which it counts as present."""

    @property
    def scores_frames(self) -> bool:
        """Whether `score_frames` is available."""
        return all(isinstance(part, FrameModel) for part in self.parts.values())

    @property
    def converged(self) -> bool | None:
        """Whether training ended before its cap; None for models on a fixed schedule."""
        weights = [part.weights for part in self.parts.values()]
        flags = [bool(own["converged"]) for own in weights if "converged" in own]
        return all(flags) if flags else None

    def tag(self, clips: dict[str, Clips]) -> Array:
        """Return (clips, classes) presence scores, given the clips in each kind of feature."""
        return _fuse([part.tag(clips[MODELS[name].features]) for name, part in self.parts.items()])

    def classify(self, clips: dict[str, Clips]) -> Array:
        """Return (clips, classes) shares, for clips that hold one class."""
        scores = [part.classify(clips[MODELS[name].features]) for name, part in self.parts.items()]
        return shares(_fuse(scores))

    def score_frames(self, mel: Array) -> Array:
        """Return (time, classes) scores for one clip's mel magnitudes."""
        parts = self.parts.values()
        return _fuse([part.score_frames(mel) for part in parts if isinstance(part, FrameModel)])

    def save(self, path: Path) -> None:
        """Write plain arrays and JSON; nothing is pickled."""
        with create_hdf5(path, "model", "A trained model; see weaksound.load_model") as file:
            file.attrs["model"] = self.name
            file.attrs["features"] = json.dumps(self.features)
            file.attrs["single_label"] = self.single_label
            file["classes"] = self.classes
            file["thresholds"] = self.thresholds
            for name, part in self.parts.items():
                group = file.create_group(f"parts/{name}")
                group.attrs["settings"] = part.settings.model_dump_json()
                group.update(part.weights)

    @classmethod
    def load(cls, path: Path, device: str = "cpu") -> "StoredModel":
        """Read what `save` wrote."""
        with open_hdf5(path, "model") as file:
            parts = {}
            for name, group in file["parts"].items():
                if name not in MODELS:
                    raise InputError(f"{path}: this weaksound has no model '{name}'; upgrade")
                parts[name] = build_model(name, json.loads(group.attrs["settings"]), device)
                parts[name].weights = {key: np.asarray(value) for key, value in group.items()}
            return cls(
                name=file.attrs["model"],
                parts=parts,
                classes=list(file["classes"].asstr()),
                features=json.loads(file.attrs["features"]),
                single_label=bool(file.attrs["single_label"]),
                thresholds=file["thresholds"][:],
            )


def read_weights(path: Path, key: str) -> dict[str, Array]:
    """Return the array `key` of each part that has one, without loading any model's code."""
    with open_hdf5(path, "model") as file:
        return {name: group[key][()] for name, group in file["parts"].items() if key in group}


def _fuse(scores: list[Array]) -> Array:
    if len(scores) == 1:
        return scores[0]
    # The floor keeps one overconfident model from vetoing the rest.
    return np.asarray(np.exp(np.log(np.stack(scores) + 1e-3).mean(axis=0)) / (1 + 1e-3))
