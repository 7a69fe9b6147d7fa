"""The settings and needs of `pretrained`."""

from typing import Annotated, Any, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, model_validator

from weaksound.core.section import Text
from weaksound.features.named.table import NAMED_ENCODERS
from weaksound.models.detector_settings import LinearSettings
from weaksound.models.registry import Cost, Entry, Form, register_model

_CODE = "weaksound.detector.model:Detector"
_FOR_TRANSFORMERS = ("revision", "layers")
_FOR_ONNX = ("rate", "window", "output", "peak")
_KINDS_THAT_RUN_ONE = ("embedding", "onnx_file", "named_onnx", "named_tflite")
_USUAL_HOP = 1.0
# The bounds here and on `rate` catch a value in samples, or in kHz.
_Seconds = Annotated[float, Field(ge=0.1, le=60)]


class PretrainedSettings(LinearSettings):
    """Which encoder, and how to run it. config.yaml explains every key."""

    encoder: Text = "openai/whisper-tiny"
    weights: Text | None = None
    revision: Text | None = None
    layers: NonNegativeInt | None = None
    rate: Annotated[int, Field(ge=200, le=1_000_000)] | None = None
    window: _Seconds | None = None
    hop: _Seconds | None = None
    output: Text | None = None
    peak: PositiveFloat | None = None

    @property
    def is_onnx(self) -> bool:
        """Whether the encoder is an ONNX file."""
        return self.encoder.lower().endswith(".onnx")

    @model_validator(mode="after")
    def _onnx_is_described(self) -> Self:
        # A missing `output` is reported once the file is open, with the names that it offers.
        if self.is_onnx and (self.rate is None or self.window is None):
            raise ValueError(
                f"{self.encoder} does not say what audio it takes; set its rate in Hz and its "
                "window in seconds, as docs/encoders.md shows"
            )
        return self

    @model_validator(mode="after")
    def _skips_no_audio(self) -> Self:
        window = self.window if self.is_onnx else None
        if self.encoder in NAMED_ENCODERS:
            window = NAMED_ENCODERS[self.encoder].window
        if self.hop and window and self.hop > window:
            raise ValueError(
                f"a hop of {self.hop:g} s would skip audio; set it to the window's "
                f"{window:g} or less"
            )
        return self


def _named_options(settings: PretrainedSettings) -> dict[str, Any]:
    """All that runs it is stored in the model, which so never depends on the table."""
    named = NAMED_ENCODERS[settings.encoder]
    return {
        "encoder": settings.encoder,
        "copy": settings.weights,
        "encoder_rate": named.rate,
        "window": named.window,
        "hop": settings.hop or named.hop,
        "output": named.output,
        "peak": named.peak,
    }


def _onnx_options(settings: PretrainedSettings) -> dict[str, Any]:
    assert settings.window is not None
    return {
        "encoder": settings.encoder,
        "encoder_rate": settings.rate,
        "window": settings.window,
        "hop": settings.hop or min(_USUAL_HOP, settings.window),
        "output": settings.output,
        "peak": settings.peak,
    }


def _transformers_options(settings: PretrainedSettings) -> dict[str, Any]:
    options = {"encoder": settings.encoder, "layers": settings.layers}
    # Only if it is named: the options' digest is in the name of the features' folder.
    if settings.revision:
        options["revision"] = settings.revision
    return options


def _form(settings: PretrainedSettings, whole_recordings: bool) -> Form:
    features: str
    ignores: tuple[str, ...]
    if settings.encoder in NAMED_ENCODERS:
        features, options = NAMED_ENCODERS[settings.encoder].kind, _named_options(settings)
        ignores = (*_FOR_TRANSFORMERS, *_FOR_ONNX)
    elif settings.is_onnx:
        features, options = "onnx_file", _onnx_options(settings)
        ignores = (*_FOR_TRANSFORMERS, "weights")
    else:
        features, options = "embedding", _transformers_options(settings)
        ignores = (*_FOR_ONNX, "hop", "weights")
    # Those kinds are no encoders themselves, so such a name can only be a folder's.
    instead = None if settings.encoder in _KINDS_THAT_RUN_ONE else settings.encoder
    return Form(
        _CODE,
        features,
        options,
        instead=instead,
        cross_validates=True,
        streams=True,
        name=f"the linear model on {settings.encoder}",
        ignores=ignores,
    )


register_model(
    "pretrained",
    Entry(
        "Pretrained", _CODE, PretrainedSettings, "embedding", "optional", cost=Cost(0), form=_form
    ),
)
