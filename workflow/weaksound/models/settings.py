"""The settings of each model. config.yaml explains every key."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from weaksound.settings.section import Section

Atoms = Annotated[int, Field(ge=1, le=4096)]
Candidates = Annotated[list[PositiveFloat], Field(min_length=1)]


class LrmNmdSettings(Section):
    """Low-resolution multi-label non-negative matrix deconvolution."""

    iterations: NonNegativeInt = 30
    inference_iterations: PositiveInt = 50
    atom_frames: Annotated[int, Field(ge=1, le=1000)] = 40
    sparsity: NonNegativeFloat = 5
    label_weight: NonNegativeFloat = 5
    scale: PositiveFloat = 0.25


class CnnSettings(Section):
    """The paper's convolutional network."""

    learning_rate: PositiveFloat = 0.001
    batch_size: PositiveInt = 4
    max_segments: PositiveInt | None = None
    validate_every: PositiveInt | None = None
    patience: PositiveInt | None = None
    validation_segments: PositiveInt = 400
    log_floor: PositiveFloat = 0.01
    padding: Literal["batch", "longest"] = "batch"
    precision: Literal["float32", "bfloat16"] = "float32"

    def cap(self, segments: int) -> int:
        """Return the most segments seen in training on a set of this size."""
        return self.max_segments or 30_000 + 5 * segments


class MilSettings(Section):
    """The multiple-instance network."""

    steps: PositiveInt = 700
    max_epochs: PositiveInt = 30
    batch_frames: Annotated[int, Field(ge=100, le=1_000_000)] = 4000
    learning_rate: PositiveFloat = 0.004
    channels: Annotated[int, Field(ge=4, le=2048)] = 96
    step_loss: NonNegativeFloat = 1
    augmentation: Annotated[float, Field(ge=0, le=10)] = 1
    exemplar_worth: NonNegativeFloat = 10


class ExemplarSettings(Section):
    """Nearest-frame matching against the exemplars."""

    coefficients: Annotated[int, Field(ge=2)] = 13
    smoothing: PositiveInt = 15


class DictionarySettings(Section):
    """What the unsupervised dictionary models share."""

    atoms: Atoms = 64
    c: Candidates = [0.01, 0.03, 0.1, 0.3, 1, 3]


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


class MfccGmmSettings(Section):
    """Gaussian mixtures of MFCC frames."""

    coefficients: PositiveInt = 20
    components: Annotated[int, Field(ge=1, le=1024)] = 16


class MfccSvmSettings(Section):
    """Support vector machines on MFCC statistics."""

    coefficients: PositiveInt = 20
    c: Candidates = [10, 100]
    gamma: Candidates = [0.5, 0.25, 1]


class DnnSettings(Section):
    """A multilayer perceptron on constant-Q slices."""

    hidden: list[Annotated[int, Field(ge=1, le=10_000)]] = [128, 128]
    weight_decay: NonNegativeFloat = 0.01
    epochs: PositiveInt = 30


class FusionSettings(Section):
    """Late fusion."""

    models: Annotated[list[str], Field(min_length=2)] = ["mfcc_svm", "tnmf", "mil"]
