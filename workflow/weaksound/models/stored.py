"""A trained model with all that is needed to use it, and its HDF5 file."""

import json
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import h5py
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
    kind: str
    """The name of the features that it reads."""
    whole_recordings: bool = False
    """Whether it has the form that its entry takes on whole recordings."""

    @classmethod
    def untrained(
        cls,
        registered: str,
        settings: dict[str, Any],
        device: str = "cpu",
        *,
        kind: str | None = None,
        whole_recordings: bool = False,
    ) -> "Part":
        """Build a model of the registry."""
        entry = MODELS[registered]
        checked = entry.settings(**settings)
        form = entry.form_for(checked, whole_recordings=whole_recordings)
        assert form.code is not None, "a fusion is made of trained models"
        model = resolve(form.code)(checked, device)
        return cls(registered, model, kind or form.features, whole_recordings)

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
    """Per class, the score that an event must reach."""
    held_out: Array | None = None
    """The (clips, classes) highest scores of validation clips that it had not learned from."""
    lowest_rate: int | None = None
    """The lowest sample rate in its corpus."""
    unproven: list[str] = field(default_factory=list)
    """The classes in which held-out recordings showed no skill. They give no events."""
    digests: list[str] = field(default_factory=list)
    """Of the recordings that it learned from."""
    encoders: dict[str, dict[str, Array]] = field(default_factory=dict)
    """The fetched weights of each kind of feature that has any."""
    fingerprints: dict[str, str] = field(default_factory=dict)
    """Of the weights that each kind of feature was computed with."""

    @property
    def scores_frames(self) -> bool:
        """Whether its scores have times."""
        return all(isinstance(part.model, FrameModel) for part in self.parts.values())

    @property
    def event_thresholds(self) -> Array:
        """The thresholds, but infinite for the unproven classes."""
        return np.where(np.isin(self.classes, self.unproven), np.inf, self.thresholds)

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
            file["unproven"] = np.isin(self.classes, self.unproven)
            file["digests"] = np.array(self.digests, "S32")
            file.attrs["fingerprints"] = json.dumps(self.fingerprints)
            for kind, weights in self.encoders.items():
                file.create_group(f"encoders/{kind}").update(weights)
            for name, part in self.parts.items():
                group = file.create_group(f"parts/{name}")
                group.attrs.update(
                    model=part.registered,
                    settings=part.model.settings.model_dump_json(),
                    features=part.kind,
                    whole_recordings=part.whole_recordings,
                )
                group.update(part.model.weights)

    @classmethod
    def load(cls, path: Path, device: str = "cpu") -> "StoredModel":
        """Read what `save` wrote."""
        with open_hdf5(path, "model", apart=True) as file:
            parts = {}
            for name, group in file["parts"].items():
                registered = group.attrs.get("model", name)
                MODELS.stored(registered, path)
                part = Part.untrained(
                    registered,
                    json.loads(group.attrs["settings"]),
                    device,
                    kind=group.attrs.get("features"),
                    whole_recordings=bool(group.attrs.get("whole_recordings")),
                )
                part.model.weights = _arrays(group)
                parts[name] = part
            classes = list(file["classes"].asstr())
            return cls(
                name=file.attrs["model"],
                parts=parts,
                classes=classes,
                features=json.loads(file.attrs["features"]),
                single_label=bool(file.attrs["single_label"]),
                thresholds=file["thresholds"][:],
                held_out=file["held_out"][:] if "held_out" in file else None,
                lowest_rate=file.attrs.get("lowest_rate"),
                unproven=list(compress(classes, file.get("unproven", ()))),
                digests=np.asarray(file.get("digests", ())).astype(str).tolist(),
                encoders={kind: _arrays(own) for kind, own in file.get("encoders", {}).items()},
                fingerprints=json.loads(file.attrs.get("fingerprints", "{}")),
            )


def _arrays(group: h5py.Group) -> dict[str, Array]:
    return {key: np.asarray(value) for key, value in group.items()}


def read_thresholds(path: Path) -> Array:
    """Return `event_thresholds`, without loading any model's code."""
    with open_hdf5(path, "model") as file:
        return np.where(file.get("unproven", False), np.inf, file["thresholds"])


def read_weights(path: Path, key: str) -> dict[str, Array]:
    """Return the array `key` of each part that has one, without loading any model's code."""
    with open_hdf5(path, "model") as file:
        return {name: group[key][()] for name, group in file["parts"].items() if key in group}
