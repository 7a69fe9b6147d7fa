"""A trained model with all that is needed to use it, and its HDF5 file."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from weaksound.clips import Array, Clips
from weaksound.core.errors import InputError
from weaksound.core.registry import resolve
from weaksound.core.scores import Scores, fuse
from weaksound.core.storage import create_hdf5, open_hdf5
from weaksound.models.base import FrameModel, Model
from weaksound.models.registry import MODELS


class Part(NamedTuple):
    """A model, and the name that its class is registered under."""

    registered: str
    model: Model[Any]

    @classmethod
    def untrained(cls, registered: str, settings: dict[str, Any], device: str = "cpu") -> "Part":
        """Build a model of the registry."""
        entry = MODELS[registered]
        assert entry.code is not None, "a fusion is made of trained models"
        return cls(registered, resolve(entry.code)(entry.settings(**settings), device))

    @property
    def kind(self) -> str:
        """The kind of feature that it reads."""
        return MODELS[self.registered].features

    def score(self, clips: Clips, classes: int) -> Scores:
        """Return the model's scores, once they are seen to be scores."""
        scores = self.model.score(clips)
        for values in (scores.presence, scores.shares):
            if (
                values.shape != (shape := (len(clips), classes))
                or not (abs(values - 0.5) < 0.501).all()
            ):
                raise InputError(
                    f"{self.registered}: scores should have the shape {shape} and lie from 0 to 1, "
                    f"not {values.shape} and {values.min():.3g} to {values.max():.3g}"
                )
        return scores


@dataclass
class StoredModel:
    """One model, or the late fusion of several: the geometric mean of their scores."""

    name: str
    parts: dict[str, Part]
    classes: list[str]
    features: dict[str, dict[str, Any]]
    """The settings of each kind of feature that the parts read."""
    single_label: bool
    thresholds: Array
    """Per class, the presence score from which it counts as present."""
    held_out: Array | None = None
    """The (clips, classes) presence scores that the thresholds were chosen on."""
    lowest_rate: int | None = None
    """The lowest sample rate in its corpus."""

    @property
    def scores_frames(self) -> bool:
        """Whether its scores have times."""
        return all(isinstance(part.model, FrameModel) for part in self.parts.values())

    def score(self, clips: dict[str, Clips], hops: dict[str, float]) -> Scores:
        """Score clips that are given in each kind of feature, whose rows are `hops` seconds."""
        return fuse(
            [
                replace(
                    part.score(clips[part.kind], len(self.classes)), hop_seconds=hops[part.kind]
                )
                for part in self.parts.values()
            ]
        )

    def save(self, path: Path) -> None:
        """Write plain arrays and JSON; nothing is pickled."""
        with create_hdf5(path, "model", "A trained model; see weaksound.load_model") as file:
            file.attrs["model"] = self.name
            file.attrs["features"] = json.dumps(self.features)
            file.attrs["single_label"] = self.single_label
            file["classes"] = self.classes
            file["thresholds"] = self.thresholds
            if self.held_out is not None:
                file["held_out"] = self.held_out
            if self.lowest_rate is not None:
                file.attrs["lowest_rate"] = self.lowest_rate
            for name, (registered, model) in self.parts.items():
                group = file.create_group(f"parts/{name}")
                group.attrs["model"] = registered
                group.attrs["settings"] = model.settings.model_dump_json()
                group.update(model.weights)

    @classmethod
    def load(cls, path: Path, device: str = "cpu") -> "StoredModel":
        """Read what `save` wrote."""
        with open_hdf5(path, "model", apart=True) as file:
            parts = {}
            for name, group in file["parts"].items():
                registered = group.attrs.get("model", name)
                MODELS.stored(registered, path)
                part = Part.untrained(registered, json.loads(group.attrs["settings"]), device)
                part.model.weights = {key: np.asarray(value) for key, value in group.items()}
                parts[name] = part
            return cls(
                name=file.attrs["model"],
                parts=parts,
                classes=list(file["classes"].asstr()),
                features=json.loads(file.attrs["features"]),
                single_label=bool(file.attrs["single_label"]),
                thresholds=file["thresholds"][:],
                held_out=file["held_out"][:] if "held_out" in file else None,
                lowest_rate=file.attrs.get("lowest_rate"),
            )


def read_weights(path: Path, key: str) -> dict[str, Array]:
    """Return the array `key` of each part that has one, without loading any model's code."""
    with open_hdf5(path, "model") as file:
        return {name: group[key][()] for name, group in file["parts"].items() if key in group}
