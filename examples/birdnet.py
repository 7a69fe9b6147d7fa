"""A plug-in: BirdNET 2.4's embedding, as an encoder for `pretrained`.

Get BirdNET_GLOBAL_6K_V2.4_Model_FP32.tflite from its makers (Kahl, Wood, Eibl and Klinck), at
https://zenodo.org/records/15050749. The weights are under CC BY-NC-SA 4.0: not for commercial use.
Then `pip install ai-edge-litert`, and set:

    plugins: [birdnet.py]
    birdnet: {weights: BirdNET_GLOBAL_6K_V2.4_Model_FP32.tflite}
    pretrained: {encoder: birdnet}
"""

import hashlib
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from weaksound import plugin
from weaksound.plugin import Array, InputError

RATE = 48_000


class BirdNetSettings(plugin.Section):
    """The ``birdnet`` block of the configuration."""

    weights: str = "BirdNET_GLOBAL_6K_V2.4_Model_FP32.tflite"


class BirdNet(plugin.Encoder):
    """A row for each second, from the three seconds around it."""

    sample_rate, window, hop = RATE, 3 * RATE, RATE

    def __init__(self, weights: str) -> None:
        if not (path := Path(weights).expanduser()).is_file():
            raise InputError(f"birdnet.weights: there is no file {path.absolute()}; put it there")
        content = path.read_bytes()
        self.fingerprint = hashlib.sha256(content).hexdigest()
        # The default delegate would hide every tensor but the output.
        plain = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        self._network = Interpreter(
            model_content=content, num_threads=1, experimental_op_resolver_type=plain
        )
        self._network.allocate_tensors()

    def embed(self, windows: Array) -> Array:
        """Return (windows, 1024) embeddings."""
        return np.stack([self._embed_one(window) for window in windows])

    def _embed_one(self, window: Array) -> Array:
        self._network.set_tensor(self._network.get_input_details()[0]["index"], window[None])
        self._network.invoke()
        # The embedding is the tensor before the output.
        return np.array(
            self._network.get_tensor(self._network.get_output_details()[0]["index"] - 1)[0]
        )


plugin.register_features("birdnet", plugin.FeatureKind(BirdNet, BirdNetSettings, seconds=2000))
