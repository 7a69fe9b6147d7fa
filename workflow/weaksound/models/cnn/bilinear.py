"""A 5×5 convolution in 3.5 multiplications per output instead of 25.

A fast convolution has the form ``outputs @ ((taps @ w) * (inputs @ x))``. Along time the three
matrices are Winograd's F(4, 5); along frequency, where a map is only a few bands high, they are
a real DFT. Every step is a matrix product, so autograd supplies the gradients.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from weaksound.core.clips import Array
from weaksound.models.cnn.network import KERNEL

TILE = 4
_MARGIN = KERNEL // 2
_SPAN = TILE + KERNEL - 1


class _Basis(NamedTuple):
    inputs: Tensor
    taps: Tensor
    outputs: Tensor


def _basis(inputs: Array, taps: Array, size: int, shift: int) -> _Basis:
    """Solve for the matrix that turns the products into ``y[i] = Σₖ w[k] x[i + k − shift]``."""
    products = np.einsum("pk,pj->pkj", taps, inputs).reshape(len(taps), -1)
    i, k, j = np.ogrid[:size, :KERNEL, : inputs.shape[1]]
    wanted = (j == i + k - shift).reshape(size, -1)
    outputs = np.linalg.lstsq(products.T, wanted.T, rcond=None)[0].T
    return _Basis(*(torch.tensor(m, dtype=torch.float32) for m in (inputs, taps, outputs)))


@cache
def _time_basis() -> _Basis:
    points = np.array([0, 1, -1, 2, -2, 0.5, -0.5])

    def evaluation(terms: int) -> Array:
        at_infinity = np.eye(terms)[-1]
        return np.vstack([np.vander(points, terms, increasing=True), at_infinity])

    return _basis(np.linalg.inv(evaluation(_SPAN)).T, evaluation(KERNEL), TILE, shift=0)


@cache
def _frequency_basis(height: int) -> _Basis:
    # The shortest period at which no tap wraps round onto another band.
    period = height + min(_MARGIN, height - 1)
    reaches = np.abs(np.arange(KERNEL) - _MARGIN) < height
    inputs, taps = [], []
    for harmonic in range(period // 2 + 1):
        turn = np.exp(2j * np.pi * harmonic / period)
        x, w = turn ** -np.arange(height), turn ** (np.arange(KERNEL) - _MARGIN) * reaches
        if 2 * harmonic % period == 0:
            inputs += [x.real]
            taps += [w.real]
        else:  # Gauss: a complex product in three real ones
            inputs += [x.real, x.imag, x.real + x.imag]
            taps += [w.real, w.imag, w.real + w.imag]
    return _basis(np.array(inputs), np.array(taps), height, shift=_MARGIN)


def convolve(maps: Tensor, weight: Tensor) -> Tensor:
    """Convolve with zero padding that keeps the size, as ``conv2d(padding="same")`` does.

    Maps come and go as (TILE, height, clips, tiles, channels): frame ``t`` lies at
    ``[t % TILE, :, :, t // TILE]``. `weight` has `torch.nn.Conv2d`'s shape.
    """
    _, height, clips, tiles, channels = maps.shape
    time, frequency = _time_basis(), _frequency_basis(height)

    wide = _WithMargins.apply(maps)  # type: ignore[no-untyped-call]
    spread = time.inputs @ wide.flatten(1)
    spread = frequency.inputs.expand(_SPAN, -1, -1).bmm(spread.view(_SPAN, height, -1))

    taps = frequency.taps @ weight.permute(3, 2, 1, 0).reshape(KERNEL, KERNEL, -1).contiguous()
    taps = time.taps @ taps.flatten(1)
    products = spread.view(-1, clips * tiles, channels).bmm(taps.view(-1, channels, len(weight)))

    result = frequency.outputs.expand(_SPAN, -1, -1).bmm(
        products.view(_SPAN, len(frequency.taps), -1)
    )
    return (time.outputs @ result.flatten(1)).view(TILE, height, clips, tiles, -1)


class _WithMargins(torch.autograd.Function):
    """Give each tile two frames of either neighbour; autograd's slices would copy far more."""

    @staticmethod
    def forward(ctx: object, maps: Tensor) -> Tensor:
        wide = maps.new_empty(_SPAN, *maps.shape[1:])
        wide[_MARGIN:-_MARGIN] = maps
        wide[:_MARGIN, :, :, 0] = wide[-_MARGIN:, :, :, -1] = 0
        wide[:_MARGIN, :, :, 1:] = maps[-_MARGIN:, :, :, :-1]
        wide[-_MARGIN:, :, :, :-1] = maps[:_MARGIN, :, :, 1:]
        return wide

    @staticmethod
    def backward(ctx: object, *gradients: Tensor) -> Tensor:
        (wide,) = gradients
        maps = wide[_MARGIN:-_MARGIN].clone()
        maps[-_MARGIN:, :, :, :-1] += wide[:_MARGIN, :, :, 1:]
        maps[:_MARGIN, :, :, 1:] += wide[-_MARGIN:, :, :, :-1]
        return maps
