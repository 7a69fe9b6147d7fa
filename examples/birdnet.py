"""A plug-in: BirdNET 2.4's embedding, as an encoder for `pretrained`.

It shows how to wrap a network, and runs the models that were trained with it. For a new study,
`pretrained: {encoder: birdnet-2.4}` gives the same embedding, faster, and needs no plug-in.

Get BirdNET_v2.4_tflite.zip from its makers (Kahl, Wood, Eibl and Klinck), at
https://zenodo.org/records/15050749, and unpack audio-model.tflite. The weights are under
CC BY-NC-SA 4.0: not for commercial use. Then `pip install ai-edge-litert`, and set:

    plugins: [birdnet.py]
    birdnet: {weights: audio-model.tflite}
    pretrained: {encoder: birdnet}
"""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from weaksound import plugin
from weaksound.plugin import Array, InputError

RATE, WIDTH = 48_000, 1024
EMBEDDING_BY_OUTPUT = {546: 545, 643: 640}
"""The embedding is no output of these files. Its tensor's number goes by that of their one output,
as in the makers' `birdnet` package: for the FP32 and FP16 files, and for the INT8 file."""
FIX = "give audio-model.tflite, from the makers' BirdNET_v2.4_tflite.zip"


class BirdNetSettings(plugin.Section):
    """The ``birdnet`` block of the configuration."""

    weights: str = "audio-model.tflite"


class BirdNet(plugin.Encoder):
    """A row for each second, from the three seconds around it."""

    sample_rate, window, hop = RATE, 3 * RATE, RATE

    def __init__(self, weights: str) -> None:
        if not (path := Path(weights).expanduser()).is_file():
            raise InputError(f"birdnet.weights: there is no file {path.absolute()}; {FIX}")
        content = path.read_bytes()
        self.fingerprint = hashlib.sha256(content).hexdigest()
        try:
            self._network = Interpreter(
                model_content=content,
                num_threads=1,
                # A delegate would hide inner tensors, and later layers would reuse their memory.
                experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
                experimental_preserve_all_tensors=True,
            )
        except ValueError:
            raise InputError(f"birdnet.weights: {path} is no TFLite model; {FIX}") from None
        self._network.allocate_tensors()
        self._input = self._network.get_input_details()[0]
        self._embedding = self._find_embedding(path)

    def embed(self, windows: Array) -> Array:
        """Return (windows, 1024) embeddings."""
        return np.stack([self._embed_one(window) for window in windows])

    def _embed_one(self, window: Array) -> Array:
        self._network.set_tensor(self._input["index"], window[None])
        self._network.invoke()
        values = np.array(self._network.get_tensor(self._embedding["index"])[0], np.float32)
        scale, zero_point = self._embedding["quantization"]  # a tensor of floats has no scale
        return (values - zero_point) * scale if scale else values

    def _find_embedding(self, path: Path) -> dict[str, Any]:
        """Return the details of its tensor, once the file is seen to be the expected network."""
        fault = f"birdnet.weights: {path} is not BirdNET 2.4's audio model"
        output = self._network.get_output_details()[0]["index"]
        if output not in EMBEDDING_BY_OUTPUT or self._input["shape"].tolist() != [1, self.window]:
            raise InputError(f"{fault}; {FIX}")
        tensors = {tensor["index"]: tensor for tensor in self._network.get_tensor_details()}
        embedding: dict[str, Any] = tensors[EMBEDDING_BY_OUTPUT[output]]
        if (shape := embedding["shape"].tolist()) != [1, WIDTH]:
            raise InputError(f"{fault}: its embedding's shape is {shape}, not [1, {WIDTH}]; {FIX}")
        return embedding


plugin.register_features("birdnet", plugin.FeatureKind(BirdNet, BirdNetSettings, seconds=2000))
