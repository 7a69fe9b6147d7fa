"""A TFLite network as an `Encoder`."""

from typing import Any

import numpy as np

from weaksound.core.clips import Array
from weaksound.core.errors import InputError
from weaksound.features.extras import import_tflite
from weaksound.features.file_encoder import FileEncoder
from weaksound.features.named.spec import TFLITE_NETWORK


class TfliteEncoder(FileEncoder):
    """It runs the bytes in `weights`, and reads their tensor number `output`."""

    def __init__(self, *, output: int, weights: dict[str, Array], **framing: Any) -> None:
        super().__init__(**framing)
        interpreter = import_tflite("ai_edge_litert.interpreter").Interpreter
        network = weights[TFLITE_NETWORK].tobytes()
        try:
            # It verifies the file, which the reader of the schema would follow blindly.
            interpreter(model_content=network)
        except ValueError:
            raise InputError(f"{self._name} is no TFLite model, or is cut off") from None
        self._network = interpreter(model_content=self._giving(output, network), num_threads=1)
        self._network.allocate_tensors()
        self._input, self._output = self._network.get_input_details()[0]["index"], output

    def _giving(self, output: int, network: bytes) -> bytes:
        """Make an inner tensor the output. The fast kernels keep no others."""
        schema = import_tflite("ai_edge_litert.schema_py_generated")
        model = schema.ModelT.InitFromPackedBuf(network)
        graph = model.subgraphs[0]
        shapes = [graph.tensors[index].shape.tolist() for index in graph.inputs]
        if shapes != [[1, self.window]]:
            raise InputError(f"{self._name} takes {shapes}, not [[1, {self.window}]] samples")
        if not any(output in operator.outputs for operator in graph.operators):
            raise InputError(f"{self._name} computes no tensor number {output}")
        graph.outputs = [output]
        builder = import_tflite("flatbuffers").Builder()
        builder.Finish(model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def _run(self, window: Array) -> Array:
        self._network.set_tensor(self._input, np.asarray(window[None], np.float32))
        self._network.invoke()
        return np.ravel(self._network.get_tensor(self._output))
