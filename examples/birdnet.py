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
import soxr
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from weaksound import plugin
from weaksound.plugin import Array, InputError

RATE, WINDOW_SECONDS, WIDTH = 48_000, 3, 1024


class BirdNetSettings(plugin.Section):
    """The ``birdnet`` block of the configuration."""

    weights: str = "BirdNET_GLOBAL_6K_V2.4_Model_FP32.tflite"


class BirdNet(plugin.Extractor):
    """A row for each second, from the three seconds around it."""

    def __init__(self, sample_rate: int, weights: str) -> None:
        if not (path := Path(weights).expanduser()).is_file():
            raise InputError(f"birdnet.weights: there is no file {path.absolute()}; put it there")
        content = path.read_bytes()
        self.fingerprint = hashlib.sha256(content).hexdigest()
        self.sample_rate = self.hop = sample_rate
        self.reach, self.frequencies = WINDOW_SECONDS * sample_rate, np.full(WIDTH, np.nan)
        # The default delegate would hide every tensor but the output.
        plain = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        self._network = Interpreter(
            model_content=content, num_threads=1, experimental_op_resolver_type=plain
        )
        self._network.allocate_tensors()

    def __call__(self, waveform: Array) -> Array:
        """Return (seconds, 1024) embeddings. Silence has a row of zeros, which scores nothing."""
        samples, size = soxr.resample(waveform, self.sample_rate, RATE), WINDOW_SECONDS * RATE
        samples = np.pad(
            samples, (0, max(0, size - len(samples))), "wrap" if len(samples) else "constant"
        )
        # The windows at either end move inwards.
        starts = (np.arange(0, len(waveform), self.hop) // self.hop - 1) * RATE
        starts, row_of = np.unique(starts.clip(0, len(samples) - size), return_inverse=True)
        return np.stack([self._embed(samples[start : start + size]) for start in starts])[row_of]

    def _embed(self, window: Array) -> Array:
        if not window.any():
            return np.zeros(WIDTH, np.float32)
        self._network.set_tensor(self._network.get_input_details()[0]["index"], window[None])
        self._network.invoke()
        # The embedding is the tensor before the output.
        return np.array(
            self._network.get_tensor(self._network.get_output_details()[0]["index"] - 1)[0]
        )


plugin.register_features("birdnet", plugin.FeatureKind(BirdNet, BirdNetSettings, seconds=2000))
