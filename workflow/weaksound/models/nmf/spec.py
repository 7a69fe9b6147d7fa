"""The settings and needs of `nmf`, `cnmf` and `tnmf`. config.yaml explains every key."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from weaksound.core.section import Section, Several
from weaksound.models.registry import Entry, register_model

Atoms = Annotated[int, Field(ge=1, le=4096)]


class DictionarySettings(Section):
    """What the unsupervised dictionary models share."""

    atoms: Atoms = 64
    c: Several[PositiveFloat] = [0.01, 0.03, 0.1, 0.3, 1, 3]


class NmfSettings(DictionarySettings):
    """Plain or sparse NMF."""

    l1: NonNegativeFloat = 0
    l2: PositiveFloat = 0.01


class CnmfSettings(DictionarySettings):
    """Convolutive NMF."""

    atom_slices: Annotated[int, Field(ge=1, le=1000)] = 4
    sparsity: NonNegativeFloat = 1
    iterations: PositiveInt = 40


class TnmfSettings(Section):
    """Task-driven NMF."""

    atoms: Atoms = 64
    l1: NonNegativeFloat = 0.3
    l2: PositiveFloat = 0.05
    joint_c: PositiveFloat = 0.1
    epochs: NonNegativeInt = 10
    epoch_clips: PositiveInt = 1000
    batch_size: PositiveInt = 32
    step: PositiveFloat = 0.02


register_model("nmf", Entry("NMF", "weaksound.models.nmf.unsupervised:Nmf", NmfSettings, "cqt"))
register_model(
    "cnmf",
    Entry(
        "Convolutive NMF", "weaksound.models.nmf.convolutive:Cnmf", CnmfSettings, "cqt", cuda=True
    ),
)
register_model(
    "tnmf", Entry("Task-driven NMF", "weaksound.models.nmf.task_driven:Tnmf", TnmfSettings, "cqt")
)
