"""The network of Meire et al. (2019), layer for layer."""

from torch import Tensor, nn

FILTERS = 64
KERNEL = 5
POOLS = (5, 3, 2)
DROPOUT = 0.5
# Averages over a whole segment differ little between segments. At Glorot's usual scale the dense
# layers would spend thousands of updates just growing.
_HEAD_GAIN = 2.5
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
        self.norms = nn.ModuleList(nn.BatchNorm2d(FILTERS, momentum=0.02) for _ in POOLS)
        self.dropout = nn.Dropout(DROPOUT)
        self.head = nn.Sequential(
            nn.Linear(FILTERS, FILTERS), nn.ReLU(), nn.Linear(FILTERS, classes)
        )
        for name, weight in self.named_parameters():
            if weight.ndim > 1:
                nn.init.xavier_uniform_(weight, _HEAD_GAIN if name.startswith("head") else 1)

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
