"""A small convolutional network with two outputs per class and step."""

import torch
from torch import Tensor, nn
from torch.nn.functional import max_pool2d, pad

STRIDE = 4
"""Frames per step of the output."""
REACH = 80
"""Frames, to either side, that a step can depend on."""
_FILTERS = 16
_BANDS_POOLED = 4
_DILATIONS = (1, 2)
_AVERAGES = (9, 25)
_DROPOUT, _DROPOUT_STEPS = 0.1, 8


def _layer(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU())


class FrameNetwork(nn.Module):
    """Works on one long (time, channels) sequence, where every layer is one matrix product."""

    def __init__(self, bands: int, classes: int, channels: int) -> None:
        super().__init__()
        self.classes = classes
        self.patterns = nn.Conv2d(1, _FILTERS, 5, stride=(2, 1), padding=2, bias=False)
        self.pattern_norm = nn.BatchNorm2d(_FILTERS)
        self.spectrum = _layer(_FILTERS * (bands // _BANDS_POOLED), channels)
        self.halve = _layer(4 * channels, channels)
        self.context = nn.ModuleList(_layer(3 * channels, channels) for _ in _DILATIONS)
        self.summary = _layer((1 + len(_AVERAGES)) * channels, channels)
        self.output = nn.Linear(channels, 2 * classes + 1)
        self.output.bias.data[:classes] = -2.5  # a class is absent from most steps

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """Map (time, bands), with time a multiple of `STRIDE`, to two sets of logits per step.

        The first says whether each class is heard. The second says which class dominates, and
        has one more column for none of them.
        """
        # Filters shared along frequency, so that a sound is still known a little higher or lower.
        weight = self.patterns.weight.to(memory_format=torch.channels_last)
        maps = torch.conv2d(frames[None, None], weight, None, (2, 1), 2)
        maps = self.pattern_norm(max_pool2d(maps, (1, _BANDS_POOLED))).relu()
        hidden = pad(self.spectrum(maps[0].permute(1, 2, 0).flatten(1)), (0, 0, 1, 1))

        steps = len(frames) // STRIDE
        hidden = torch.cat([hidden[:-2].view(steps, -1), hidden[2:].view(steps, -1)], dim=1)
        hidden = self._drop(self.halve(hidden))
        for dilation, layer in zip(_DILATIONS, self.context, strict=True):
            wide = pad(hidden, (0, 0, dilation, dilation))
            hidden = hidden + layer(torch.cat([wide[:steps], hidden, wide[-steps:]], dim=1))
        hidden = self._drop(hidden)

        averages = []
        for span in _AVERAGES:
            sums = pad(hidden, (0, 0, span // 2 + 1, span // 2)).cumsum(dim=0)
            averages.append((sums[span:] - sums[:-span]) / span)
        logits = self.output(self.summary(torch.cat([hidden, *averages], dim=1)))
        return logits[:, : self.classes], logits[:, self.classes :]

    def _drop(self, hidden: Tensor) -> Tensor:
        """Drop channels for several steps at a time; neighbours would fill in a single step."""
        if not self.training:
            return hidden
        spans = hidden.new_ones(len(hidden) // _DROPOUT_STEPS + 1, hidden.shape[1])
        mask = nn.functional.dropout(spans, _DROPOUT).repeat_interleave(_DROPOUT_STEPS, dim=0)
        return hidden * mask[: len(hidden)]
