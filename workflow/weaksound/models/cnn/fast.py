"""`PaperNetwork`'s convolutions rearranged for the CPU: the same function of the same weights."""

import torch
from torch import Tensor, nn

from weaksound.models.cnn.bilinear import TILE, convolve
from weaksound.models.cnn.network import DROPOUT, FILTERS, KERNEL, POOLS, PaperNetwork

# Row b holds the bits of the byte b, scaled as dropout at a rate of one half scales them.
_DROPOUT_MASKS = ((torch.arange(256)[:, None] >> torch.arange(8)) & 1) / DROPOUT


def fast_pool(network: PaperNetwork, batch: Tensor) -> Tensor:
    """Map (clips, time, bands) to the head's input. The length must be a multiple of `TILE`."""
    weights = [convolution.get_parameter("weight") for convolution in network.convolutions]
    maps = _first_block(batch, weights[0], network.norms[0])
    for weight, norm, pool in zip(weights[1:], network.norms[1:], POOLS[1:], strict=True):
        maps = convolve(dropout(maps) if network.dropout.training else maps, weight)
        _, height, clips, tiles, _ = maps.shape
        image = norm(maps.view(TILE, height, -1, FILTERS).permute(0, 3, 1, 2))
        # ReLU commutes with the maximum, and has less to do after it.
        image = nn.functional.max_pool2d(image, (pool, 1)).relu_()
        maps = image.permute(0, 2, 3, 1).reshape(TILE, -1, clips, tiles, FILTERS)
    return maps.mean(dim=(0, 1)).mean(dim=1)


def dropout(maps: Tensor) -> Tensor:
    """Drop half of the values, at the cost of one random number for every eight."""
    random_bytes = torch.randint(256, (maps.numel() // 8,))
    return maps * _DROPOUT_MASKS.index_select(0, random_bytes).view_as(maps)


def _first_block(batch: Tensor, weight: Tensor, norm: nn.Module) -> Tensor:
    """Convolve, normalise and pool, without a pass over the full-height maps to normalise them.

    The maps are linear in the 25-value input patches, so their batch statistics follow from the
    patches' mean and covariance, and the normalisation folds into the weights.
    """
    assert isinstance(norm, nn.BatchNorm2d)
    assert norm.momentum is not None
    clips, _, bands = batch.shape
    padded = nn.functional.pad(batch, (KERNEL // 2,) * 4)
    # (clips, tiles, TILE + 4, bands + 4) → (TILE + 4, bands + 4, clips × tiles)
    tiled = padded.unfold(1, TILE + KERNEL - 1, TILE).permute(3, 2, 0, 1).flatten(2).contiguous()
    patches = tiled.unfold(0, KERNEL, 1).unfold(1, KERNEL, 1).permute(0, 4, 3, 1, 2)
    patches = patches.reshape(TILE, KERNEL**2, -1)
    weight = weight.flatten(1)

    mean, variance = norm.get_buffer("running_mean"), norm.get_buffer("running_var")
    if norm.training:
        count = batch.numel()
        patch_mean = patches.sum(dim=2).sum(dim=0) / count
        moments = patches.bmm(patches.transpose(1, 2)).sum(dim=0) / count
        covariance = moments - patch_mean.outer(patch_mean)
        batch_mean = weight @ patch_mean
        batch_variance = ((weight @ covariance) * weight).sum(dim=1).clamp_min(0)
        mean.lerp_(batch_mean.detach(), norm.momentum)
        variance.lerp_(batch_variance.detach() * count / (count - 1), norm.momentum)
        mean, variance = batch_mean, batch_variance
    gain = norm.weight * (variance + norm.eps).rsqrt()
    folded = (weight * gain[:, None]).T.contiguous()

    # One pooled band at a time, so that the full-height maps stay in the cache.
    pool, height = POOLS[0], bands // POOLS[0]
    strips = [
        nn.functional.max_pool2d(
            (strip.T @ folded).view(1, pool, -1, FILTERS).permute(0, 3, 1, 2), (pool, 1)
        ).permute(0, 2, 3, 1)
        for phase in patches
        for strip in phase.split(pool * tiled.shape[2], dim=1)[:height]
    ]
    maps = torch.cat(strips).add_(norm.bias - mean * gain).relu_()
    return maps.view(TILE, height, clips, -1, FILTERS)
