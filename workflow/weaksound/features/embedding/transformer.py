"""The encoders that transformers runs. Each maps (clips, samples) to (clips, frames, width)."""

from typing import Any

import transformers
from torch import Tensor, nn

from weaksound.core.errors import InputError

_AST_HOP = 160
_AST_TOKENS = 2
"""These come before the patches."""


def _load(kind: Any, config: dict[str, Any], weights: dict[str, Tensor]) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    network, report = kind.from_pretrained(
        None,
        config=kind.config_class.from_dict(config),
        state_dict=weights,
        dtype="float32",
        output_loading_info=True,
    )
    # transformers would fill them with random numbers.
    if missing := set(report["missing_keys"]) - {"masked_spec_embed"}:
        raise InputError(
            f"pretrained.encoder: its weights lack {min(missing)}; if they come in shards, one is "
            "missing, so get a whole copy"
        )
    return network.to(next(iter(weights.values())).device).eval()


class Wav2Vec2:
    """A frame every 20 ms."""

    def __init__(
        self, config: dict[str, Any], front: dict[str, Any], weights: dict[str, Tensor]
    ) -> None:
        self._network = _load(transformers.Wav2Vec2Model, config, weights)
        self._front = transformers.Wav2Vec2FeatureExtractor.from_dict(front)

    def __call__(self, clips: Tensor) -> Tensor:
        """Return the last kept layer's output."""
        hidden: Tensor = self._network(_inputs(self._front, clips)).last_hidden_state
        return hidden


class Ast:
    """A frame for each column of patches. Its positions are cut to the clip's length."""

    def __init__(
        self, config: dict[str, Any], front: dict[str, Any], weights: dict[str, Tensor]
    ) -> None:
        self._network = _load(transformers.ASTModel, config, weights)
        self._front = transformers.ASTFeatureExtractor.from_dict(front)
        self._positions = self._network.embeddings.position_embeddings.data
        self._rows, _ = self._network.embeddings.get_shape(self._network.config)

    def __call__(self, clips: Tensor) -> Tensor:
        """Return the last kept layer's output, averaged over frequency."""
        config = self._network.config
        self._front.max_length = frames = min(clips.shape[1] // _AST_HOP - 2, config.max_length)
        columns = (frames - config.patch_size) // config.time_stride + 1
        patches = self._positions[:, _AST_TOKENS:].unflatten(1, (self._rows, -1))[:, :, :columns]
        positions = self._positions[:, : _AST_TOKENS + self._rows * columns].clone()
        positions[:, _AST_TOKENS:] = patches.flatten(1, 2)
        self._network.embeddings.position_embeddings = nn.Parameter(positions)
        hidden: Tensor = self._network(_inputs(self._front, clips)).last_hidden_state
        return hidden[:, _AST_TOKENS:].reshape(len(clips), self._rows, columns, -1).mean(dim=1)


def _inputs(front: Any, clips: Tensor) -> Tensor:
    batch = front(list(clips.cpu().numpy()), sampling_rate=front.sampling_rate, return_tensors="pt")
    inputs: Tensor = batch["input_values"].to(clips.device)
    return inputs
