"""A trained model with all that is needed to use it, and its HDF5 file."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np

from weaksound.core.clips import Array, Clips
from weaksound.core.decoder import Decoder
from weaksound.core.errors import InputError
from weaksound.core.grid import Grid
from weaksound.core.marks import MOST_IN_A_MODEL, Marks, read_marks, write_marks
from weaksound.core.registry import resolve
from weaksound.core.scores import Scores, fuse
from weaksound.core.storage import create_hdf5
from weaksound.models.base import FrameModel, Model
from weaksound.models.registry import MODELS
from weaksound.released.models import DETECTOR_CODE, open_model


class Member(NamedTuple):
    """A model, and the name that its class is registered under."""

    registered: str
    model: Model[Any]
    kind: str
    """The name of the features that it reads."""
    whole_recordings: bool = False
    """Whether it has the form that its entry takes on whole recordings."""
    released_detector: bool = False
    """Whether it scores by the arithmetic of an earlier release."""

    @classmethod
    def untrained(
        cls,
        registered: str,
        settings: dict[str, Any],
        device: str = "cpu",
        *,
        kind: str | None = None,
        whole_recordings: bool = False,
    ) -> "Member":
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
    members: dict[str, Member]
    features: dict[str, dict[str, Any]]
    """The settings of each kind of feature that the members read."""
    single_label: bool
    decoder: Decoder
    """What makes events of its scores."""
    held_out: Array | None = None
    """The (clips, classes) highest scores of validation clips that it had not learned from."""
    lowest_rate: int | None = None
    """The lowest sample rate in its corpus."""
    digests: list[str] = field(default_factory=list)
    """Of the recordings that it learned from."""
    marks: list[Marks] = field(default_factory=list)
    """Of the same audio, by which its copies and excerpts are known."""
    encoders: dict[str, dict[str, Array]] = field(default_factory=dict)
    """The fetched weights of each kind of feature that has any."""
    fingerprints: dict[str, str] = field(default_factory=dict)
    """Of the weights that each kind of feature was computed with."""
    timing: dict[str, Array] = field(default_factory=dict)
    """What finds the exact times of its events; without it they have the times of its steps."""
    rounds_vectors: bool = True
    """Whether `predict` rounds vectors to float16, as a survey stores them, so that both agree."""
    longest_clip_seconds: float = 600
    """A member that holds a whole clip in memory is given longer recordings in pieces."""

    @property
    def classes(self) -> list[str]:
        """The names of the classes."""
        return self.decoder.classes

    @property
    def scores_frames(self) -> bool:
        """Whether its scores have times."""
        return all(isinstance(member.model, FrameModel) for member in self.members.values())

    def score(self, clips: dict[str, Clips], grids: dict[str, Grid]) -> Scores:
        """Score clips that are given in each kind of feature, whose rows lie on `grids`."""
        return fuse(
            [
                replace(
                    member.score(clips[member.kind], len(self.classes)), row_grid=grids[member.kind]
                )
                for member in self.members.values()
            ]
        )

    def save(self, path: Path) -> None:
        """Write plain arrays and JSON; nothing is pickled."""
        with create_hdf5(path, "model", "A trained model; see weaksound.load_model") as file:
            file.attrs["model"] = self.name
            file.attrs["features"] = json.dumps(self.features)
            file.attrs["single_label"] = self.single_label
            file.attrs["rounds_vectors"] = self.rounds_vectors
            file.attrs["longest_clip_seconds"] = self.longest_clip_seconds
            file.update(asdict(self.decoder))
            if self.held_out is not None:
                file["held_out"] = self.held_out
            if self.lowest_rate is not None:
                file.attrs["lowest_rate"] = self.lowest_rate
            file["digests"] = np.array(self.digests, "S32")
            if self.marks:
                write_marks(file.create_group("marks"), self.marks, MOST_IN_A_MODEL)
            file.attrs["fingerprints"] = json.dumps(self.fingerprints)
            for kind, weights in self.encoders.items():
                file.create_group(f"encoders/{kind}").update(weights)
            if self.timing:
                file.create_group("timing").update(self.timing)
            for name, member in self.members.items():
                group = file.create_group(f"parts/{name}")
                group.attrs.update(
                    model=member.registered,
                    settings=member.model.settings.model_dump_json(),
                    features=member.kind,
                    whole_recordings=member.whole_recordings,
                    released_detector=member.released_detector,
                )
                group.update(member.model.weights)

    @classmethod
    def load(cls, path: Path, device: str = "cpu") -> "StoredModel":
        """Read what `save` wrote."""
        with open_model(path) as file:
            members = {}
            for name, group in file["parts"].items():
                registered = group.attrs["model"]
                MODELS.stored(registered, path)
                member = Member.untrained(
                    registered,
                    json.loads(group.attrs["settings"]),
                    device,
                    kind=group.attrs.get("features"),
                    whole_recordings=bool(group.attrs["whole_recordings"]),
                )
                if group.attrs["released_detector"]:
                    model = resolve(DETECTOR_CODE)(member.model.settings, device)
                    member = member._replace(model=model, released_detector=True)
                member.model.weights = _arrays(group)
                members[name] = member
            return cls(
                name=file.attrs["model"],
                members=members,
                features=json.loads(file.attrs["features"]),
                single_label=bool(file.attrs["single_label"]),
                decoder=_decoder(file),
                held_out=file["held_out"][:] if "held_out" in file else None,
                lowest_rate=file.attrs.get("lowest_rate"),
                digests=file["digests"][:].astype(str).tolist(),
                marks=read_marks(file["marks"]) if "marks" in file else [],
                encoders={
                    kind: _arrays(encoder) for kind, encoder in file.get("encoders", {}).items()
                },
                fingerprints=json.loads(file.attrs["fingerprints"]),
                timing=_arrays(file.get("timing", {})),
                rounds_vectors=bool(file.attrs["rounds_vectors"]),
                longest_clip_seconds=float(file.attrs["longest_clip_seconds"]),
            )


def _arrays(group: h5py.Group) -> dict[str, Array]:
    return {key: np.asarray(value) for key, value in group.items()}


def _decoder(file: h5py.File) -> Decoder:
    per_class = ("thresholds", "gaps", "least_durations", "unproven", "doubtful")
    return Decoder(list(file["classes"].asstr()[:]), **{name: file[name][:] for name in per_class})


def read_decoder(path: Path) -> Decoder:
    """Return a model's decoder, without loading any model's code."""
    with open_model(path) as file:
        return _decoder(file)


def read_weights(path: Path, key: str) -> dict[str, Array]:
    """Return the array `key` of each member that has one, without loading any model's code."""
    with open_model(path) as file:
        return {name: group[key][()] for name, group in file["parts"].items() if key in group}
