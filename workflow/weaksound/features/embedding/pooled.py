"""A network from Hugging Face as an `Encoder`: the mean and maximum of its frames in each row."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool1d, adaptive_max_pool1d

from weaksound.core.clips import Array
from weaksound.core.devices import require_device
from weaksound.features.embedding.spec import SETTINGS_FILES, require_library
from weaksound.features.embedding.whisper import Whisper
from weaksound.features.encoder import Encoder
from weaksound.features.projection import squared_lengths

_ROW_SECONDS = 0.32
_USUAL_LEVEL, _LEVELS_PER_ROW, _PAUSE = 0.02, 8, 0.01


class PooledFrames(Encoder):
    """The network hears 2.56 s at a time, each brought to one usual level."""

    rows_per_window = 8

    def __init__(self, weights: dict[str, Array], device: str) -> None:
        self._device = require_device(device)
        config, front = (json.loads(weights[name].tobytes()) for name in SETTINGS_FILES)
        tensors = {
            name: torch.tensor(values, dtype=torch.float32, device=self._device)
            for name, values in weights.items()
            if name not in SETTINGS_FILES
        }
        self.network = _network(config, front, tensors)
        self.sample_rate = front["sampling_rate"]
        self._row_samples = round(_ROW_SECONDS * self.sample_rate)
        self.window = self.hop = self.rows_per_window * self._row_samples

    @torch.inference_mode()
    def embed(self, windows: Array) -> Array:
        """Return each row's means, and then its maxima."""
        rows = windows.shape[1] // self._row_samples
        levelled = _at_usual_level(windows, rows)
        frames = self.network(torch.from_numpy(levelled).to(self._device)).mT
        both = torch.cat([adaptive_avg_pool1d(frames, rows), adaptive_max_pool1d(frames, rows)], 1)
        return np.asarray(both.mT.flatten(0, 1).cpu())


def _network(
    config: dict[str, Any], front: dict[str, Any], weights: dict[str, Tensor]
) -> Callable[[Tensor], Tensor]:
    if config["model_type"] == "whisper":
        return Whisper(config, front, weights)
    require_library(config["model_type"])
    # Late, since importing transformers takes as long as embedding twenty minutes of audio.
    from weaksound.features.embedding.transformer import Ast, Wav2Vec2

    return (Wav2Vec2 if config["model_type"] == "wav2vec2" else Ast)(config, front, weights)


def _at_usual_level(windows: Array, rows: int) -> Array:
    """Bring each window's median level, pauses aside, to the usual one."""
    # First to a peak of 1, so that any gain squares within float32.
    peaks = np.maximum(windows.max(axis=1), -windows.min(axis=1))
    windows = windows / peaks.clip(np.finfo(np.float32).tiny)[:, None]
    parts = windows.reshape(len(windows), rows * _LEVELS_PER_ROW, -1)
    powers = squared_lengths(parts - parts.mean(axis=2, keepdims=True)) / parts.shape[2]
    for window, levels in zip(windows, np.sqrt(powers), strict=True):
        heard = levels[levels > _PAUSE * levels.max()]
        window *= _USUAL_LEVEL / np.median(heard) if len(heard) else 0
    return np.asarray(windows)
