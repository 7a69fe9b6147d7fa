"""An encoder's embeddings, beside the modulation features, which hear above its 8 kHz too."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import soxr
import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool1d, adaptive_max_pool1d

from weaksound.clips import Array
from weaksound.core.devices import require_device
from weaksound.features.embedding.spec import SETTINGS_FILES, require_library
from weaksound.features.embedding.whisper import Whisper
from weaksound.features.modulation.extractor import Modulation

_STEP_SECONDS, _CHUNK_STEPS = 0.32, 8
_USUAL_LEVEL, _LEVELS_PER_STEP, _PAUSE = 0.02, 8, 0.01


class Embedding(Modulation):
    """The encoder hears 2.56 s at a time, each brought to one usual level."""

    def __init__(
        self,
        *,
        sample_rate: int,
        fmax: float,
        encoder: str,
        layers: int | None,
        weights: dict[str, Array],
        device: str,
    ) -> None:
        self._device = require_device(device)
        config, front = (json.loads(weights[name].tobytes()) for name in SETTINGS_FILES)
        tensors = {
            name: torch.tensor(values, dtype=torch.float32, device=self._device)
            for name, values in weights.items()
            if name not in SETTINGS_FILES
        }
        self._network = _network(config, front, tensors)
        self._step_samples = round(_STEP_SECONDS * front["sampling_rate"])
        super().__init__(sample_rate=sample_rate, fmax=fmax)

    @torch.no_grad()
    def further_channels(self, waveform: Array, steps: int) -> Array:
        """Return the mean and maximum of the encoder's frames in each step."""
        # By steps and not by rates, since a step is a whole number of samples at either.
        samples = soxr.resample(_peak_of_one(waveform), self.hop, self._step_samples)
        padding = steps * self._step_samples - len(samples)
        samples = np.pad(samples, (0, padding), "reflect" if len(samples) else "constant")
        chunk = _CHUNK_STEPS * self._step_samples
        whole, rest = np.split(samples, [len(samples) // chunk * chunk])
        batches = whole.reshape(-1, chunk), rest[None]
        return np.concatenate([self._pooled(clips) for clips in batches if clips.size])

    def _pooled(self, clips: Array) -> Array:
        steps = clips.shape[1] // self._step_samples
        levelled = np.stack([clip * _gain(clip, steps) for clip in clips])
        hidden = self._network(torch.from_numpy(levelled).to(self._device)).mT
        both = torch.stack([adaptive_avg_pool1d(hidden, steps), adaptive_max_pool1d(hidden, steps)])
        return np.asarray(both.permute(1, 3, 0, 2).flatten(0, 1).cpu())


def _network(
    config: dict[str, Any], front: dict[str, Any], weights: dict[str, Tensor]
) -> Callable[[Tensor], Tensor]:
    if config["model_type"] == "whisper":
        return Whisper(config, front, weights)
    require_library(config["model_type"])
    # Late, since importing transformers takes as long as embedding twenty minutes of audio.
    from weaksound.features.embedding.transformer import Ast, Wav2Vec2

    return (Wav2Vec2 if config["model_type"] == "wav2vec2" else Ast)(config, front, weights)


def _peak_of_one(waveform: Array) -> Array:
    """Any gain then squares within float32."""
    return np.asarray(waveform / max(np.abs(waveform).max(), np.finfo(np.float32).tiny))


def _gain(clip: Array, steps: int) -> np.float32:
    """Return what brings the clip's median level, pauses aside, to the usual one."""
    levels = clip.reshape(steps * _LEVELS_PER_STEP, -1).std(axis=1)
    heard = levels[levels > _PAUSE * levels.max()]
    return np.float32(_USUAL_LEVEL / np.median(heard) if len(heard) else 0)
