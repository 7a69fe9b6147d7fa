"""A small network that says, for every frame, which classes sound and which begin."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, dropout

from weaksound.core.clips import Array
from weaksound.detector.timing.passages import BANDS, Passage
from weaksound.models.torch_support import import_network

_CHANNELS = 96
_DILATIONS = (1, 2, 4, 8, 16, 32)
_REACH = 1 + sum(_DILATIONS)
_DROPOUT = 0.1
_FRAMES_MULTIPLE = 256
"""Preparing a convolution for a new length takes as long as running it, so few lengths are used."""


def inputs_of(passage: Passage) -> Array:
    """Return (frames, 2, bands): the levels above each band's median, and the levels themselves."""
    background = np.median(passage.levels[::4], axis=0)
    return np.asarray(np.stack([passage.levels - background, passage.levels], axis=1) / 2)


class TimingNetwork(nn.Module):
    """Dilated convolutions along time."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.first = nn.Linear(3 * 2 * BANDS, _CHANNELS)
        self.layers = nn.ModuleList(nn.Linear(3 * _CHANNELS, _CHANNELS) for _ in _DILATIONS)
        self.norms = nn.ModuleList(nn.LayerNorm(_CHANNELS) for _ in _DILATIONS)
        self.output = nn.Sequential(
            nn.LayerNorm(_CHANNELS), last := nn.Linear(_CHANNELS, 2 * classes)
        )
        nn.init.constant_(last.bias, -3)  # a class is absent from most frames

    @classmethod
    def stored(cls, weights: dict[str, Array]) -> "TimingNetwork":
        """Rebuild a trained one."""
        network = cls(len(weights["network.output.1.bias"]) // 2)
        import_network(network, weights)
        return network

    def forward(self, inputs: Tensor) -> Tensor:
        """Map (clips, frames, 2, bands) to (clips, frames, 2, classes): sounds, then begins."""
        hidden = _convolved(inputs.flatten(2), self.first, 1).relu()
        for dilation, layer, norm in zip(_DILATIONS, self.layers, self.norms, strict=True):
            change = _convolved(norm(hidden), layer, dilation).relu()
            if self.training:  # for all frames alike, or a neighbour would fill in
                change = change * dropout(change.new_ones(len(change), 1, _CHANNELS), _DROPOUT)
            hidden = hidden + change
        logits: Tensor = self.output(hidden).unflatten(2, (2, -1))
        return logits

    @torch.no_grad()
    def chances(self, passage: Passage) -> Array:
        """Return (frames, 2, classes). They are zero far from the core."""
        near = slice(max(passage.core.start - 2 * _REACH, 0), passage.core.stop + 2 * _REACH)
        inputs = inputs_of(passage)[near]
        padded = np.pad(inputs, ((0, -len(inputs) % _FRAMES_MULTIPLE), (0, 0), (0, 0)))
        found = self(torch.from_numpy(padded)[None])[0, : len(inputs)].sigmoid().numpy()
        chances = np.zeros((len(passage.levels), *found.shape[1:]), np.float32)
        chances[near] = found
        return chances


def _convolved(frames: Tensor, layer: nn.Module, distance: int) -> Tensor:
    """Apply a linear layer to each frame between its neighbours at some distance.

    As an image of one row with its channels last, it needs no copy and gets oneDNN's kernels.
    """
    weight, bias = layer.parameters()
    image, kernel = frames[:, None], weight.unflatten(1, (1, 3, -1))
    image, kernel = image.permute(0, 3, 1, 2), kernel.permute(0, 3, 1, 2)
    return conv2d(image, kernel, bias, padding=(0, distance), dilation=(1, distance))[:, :, 0].mT
