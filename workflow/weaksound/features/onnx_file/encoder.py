"""An ONNX network as an `Encoder`."""

from typing import Any

import numpy as np

from weaksound.core.clips import Array
from weaksound.core.errors import InputError
from weaksound.features.encoder import Encoder
from weaksound.features.onnx_file.libraries import import_extra
from weaksound.features.onnx_file.spec import NETWORK

_INPUT_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16}
_LOG_ONLY_FATAL = 4


class OnnxEncoder(Encoder):
    """It runs the bytes in `weights`; `encoder` only names their file in messages."""

    def __init__(
        self,
        *,
        encoder: str,
        encoder_rate: int,
        window: float,
        hop: float,
        output: str,
        peak: float | None,
        weights: dict[str, Array],
    ) -> None:
        self.sample_rate = encoder_rate
        self.window, self.hop = round(window * encoder_rate), round(hop * encoder_rate)
        self._file, self._output, self._peak = encoder, output, peak
        self._session = _open_session(weights[NETWORK].tobytes(), encoder)
        inputs = self._session.get_inputs()
        if len(inputs) != 1 or inputs[0].type not in _INPUT_TYPES:
            found = " and ".join(f"'{own.name}', a {own.type}" for own in inputs)
            raise InputError(
                f"pretrained.encoder: {encoder} should take one waveform of floats, and it takes "
                f"{found or 'nothing'}; export it so, or wrap it as a plug-in's encoder"
            )
        (self._input,) = inputs

    def embed(self, windows: Array) -> Array:
        """Run the windows one by one, since many files are exported for a batch of one."""
        return np.stack([self._embed_one(window) for window in windows])

    def _embed_one(self, window: Array) -> Array:
        # A network that standardises its input divides by zero on a constant one.
        if window.min() == window.max():
            return np.zeros_like(self._run(window))
        if self._peak:
            centred = window - window.mean()
            window = centred / np.abs(centred).max() * self._peak
        if not np.isfinite(embedding := self._run(window)).all():
            raise InputError(
                f"pretrained.encoder: {self._file} gave an embedding that is not finite; if it "
                "computes in float16, use its float32 version"
            )
        return embedding

    def _run(self, window: Array) -> Array:
        axes = len(self._input.shape) or 2  # a file need not state the shape
        batch = np.array(window, _INPUT_TYPES[self._input.type], ndmin=axes)
        try:
            (found,) = self._session.run([self._output], {self._input.name: batch})
        except Exception as error:  # onnxruntime's own derive from nothing narrower
            raise InputError(
                f"pretrained.window: {self._file} cannot run on {self.window} samples, which are "
                f"{self.window / self.sample_rate:g} s at a rate of {self.sample_rate}. Its input "
                f"has the shape {self._input.shape}; correct either setting ({_one_line(error)})"
            ) from None
        if np.squeeze(found).ndim != 1:
            raise InputError(
                f"pretrained.output: '{self._output}' should be one vector for a window, and has "
                f"the shape {np.shape(found)}; name an output that is pooled over time"
            )
        return np.ravel(found)


def _open_session(network: bytes, file: str) -> Any:
    runtime = import_extra("onnxruntime")
    options = runtime.SessionOptions()
    # Jobs and files run side by side, and threads would not survive the fork of `predict --jobs`.
    options.intra_op_num_threads = 1
    options.log_severity_level = _LOG_ONLY_FATAL  # errors are raised as well
    try:
        return runtime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise InputError(
            f"pretrained.encoder: onnxruntime {runtime.__version__} cannot load {file} "
            f"({_one_line(error)}); upgrade it, or export the network again"
        ) from None


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())
