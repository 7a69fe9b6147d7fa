"""The network of Meire et al. (2019), layer for layer."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

FILTERS = 64
KERNEL = 5
POOLS = (5, 3, 2)
DROPOUT = 0.5
# The running statistics catch up quickly before training, and are steady during it.
_FIRST_MOMENTUM, _MOMENTUM = 0.25, 0.02
_HEAD_GAIN, _HIDDEN_MEAN = 1.25, 0.5
_LAST_GAIN, _LAST_THRESHOLD = 3, 1.5
REACH = len(POOLS) * (KERNEL // 2)


class PaperNetwork(nn.Module):
    """Three convolutional blocks, global average pooling and two dense layers."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        # Batch normalisation cancels a bias in the convolution before it.
        self.convolutions = nn.ModuleList(
            nn.Conv2d(inputs, FILTERS, KERNEL, padding="same", bias=False)
            for inputs in (1, FILTERS, FILTERS)
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(FILTERS, momentum=_MOMENTUM) for _ in POOLS)
        self.dropout = nn.Dropout(DROPOUT)
        self.head = nn.Sequential(
            nn.Linear(FILTERS, FILTERS), nn.ReLU(), nn.Linear(FILTERS, classes)
        )
        for weight in self.parameters():
            if weight.ndim > 1:
                nn.init.xavier_uniform_(weight)

    @torch.no_grad()
    def prepare(self, pool_some: Callable[[], Tensor], frequency: Tensor) -> None:
        """Move the initial weights to where learning starts at once.

        Filters that answer half of the time have much the same average over any segment. So the
        last ones start out answering only `_LAST_THRESHOLD` deviations above their mean. The dense
        layers are centred on what `pool_some` then gives, and on the tags' `frequency`.
        """
        weights = dict(self.named_parameters())
        weights["norms.2.weight"].fill_(_LAST_GAIN)
        weights["norms.2.bias"].fill_(-_LAST_GAIN * _LAST_THRESHOLD)
        weights["head.0.weight"].mul_(_HEAD_GAIN)
        weights["head.2.weight"].mul_(_HEAD_GAIN)
        self._set_momentum(_FIRST_MOMENTUM)
        pooled = pool_some()
        self._set_momentum(_MOMENTUM)
        weights["head.0.bias"].add_(_HIDDEN_MEAN - self.head[0](pooled).mean(dim=0))
        weights["head.2.bias"].add_(frequency.logit() - self.head(pooled).mean(dim=0))

    def _set_momentum(self, momentum: float) -> None:
        for norm in self.norms:
            assert isinstance(norm, nn.BatchNorm2d)
            norm.momentum = momentum

    def embed(self, batch: Tensor) -> Tensor:
        """Map (clips, time, bands) to (clips, time, filters), ready for the average over time."""
        maps = batch.transpose(1, 2).unsqueeze(1)
        for block, pool in enumerate(POOLS):
            if block:
                maps = self.dropout(maps)
            maps = self.norms[block](self.convolutions[block](maps)).relu()
            maps = nn.functional.max_pool2d(maps, (pool, 1))
        return maps.mean(dim=2).transpose(1, 2)

    def forward(self, batch: Tensor) -> Tensor:
        """Map (clips, time, bands) to logits of shape (clips, classes)."""
        logits: Tensor = self.head(self.embed(batch).mean(dim=1))
        return logits
