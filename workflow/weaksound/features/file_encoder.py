"""What the encoders have in common that run one file's network on a waveform."""

from abc import abstractmethod

import numpy as np

from weaksound.core.clips import Array
from weaksound.core.errors import InputError
from weaksound.features.encoder import Encoder


class FileEncoder(Encoder):
    """`window` and `hop` are given in seconds. `encoder` only names the network in messages."""

    def __init__(
        self,
        *,
        encoder: str,
        encoder_rate: int,
        window: float,
        hop: float,
        peak: float | None,
        **_fetched_with: object,
    ) -> None:
        self.sample_rate = encoder_rate
        self.window, self.hop = round(window * encoder_rate), round(hop * encoder_rate)
        self._name, self._peak = encoder, peak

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
                f"pretrained.encoder: {self._name} gave an embedding that is not finite; if it "
                "computes in float16, use its float32 version"
            )
        return embedding

    @abstractmethod
    def _run(self, window: Array) -> Array:
        """Return the network's vector for one window."""
