"""An ONNX network as an `Encoder`."""

from typing import Any

import numpy as np

from weaksound.core.clips import Array
from weaksound.core.errors import InputError
from weaksound.features.extras import import_onnx
from weaksound.features.file_encoder import FileEncoder
from weaksound.features.onnx_file.spec import NETWORK

_INPUT_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16}
_LOG_ONLY_FATAL = 4


class OnnxEncoder(FileEncoder):
    """It runs the bytes in `weights`, and reads their `output`."""

    def __init__(self, *, output: str, weights: dict[str, Array], **framing: Any) -> None:
        super().__init__(**framing)
        self._output = output
        self._session = _open_session(weights[NETWORK].tobytes(), self._name)
        inputs = self._session.get_inputs()
        if len(inputs) != 1 or inputs[0].type not in _INPUT_TYPES:
            found = " and ".join(f"'{tensor.name}', a {tensor.type}" for tensor in inputs)
            raise InputError(
                f"pretrained.encoder: {self._name} should take one waveform of floats, and it "
                f"takes {found or 'nothing'}; export it so, or wrap it as a plug-in's encoder"
            )
        (self._input,) = inputs

    def _run(self, window: Array) -> Array:
        axes = len(self._input.shape) or 2  # a file need not state the shape
        batch = np.array(window, _INPUT_TYPES[self._input.type], ndmin=axes)
        try:
            (found,) = self._session.run([self._output], {self._input.name: batch})
        except Exception as error:  # onnxruntime's own derive from nothing narrower
            raise InputError(
                f"pretrained.window: {self._name} cannot run on {self.window} samples, which are "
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
    runtime = import_onnx("onnxruntime")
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
