"""Replaying an update as a CUDA graph.

A batch of four segments takes a GPU less time than Python takes to launch its hundred kernels.
A graph launches them all at once, but only for the shapes that it was recorded with.
"""

from collections.abc import Callable

import torch
from torch import Tensor


class Replayed:
    """Calls `update` on the GPU with tensors from the CPU. It must work in place."""

    def __init__(self, update: Callable[..., None], device: torch.device) -> None:
        self._update, self._device = update, device
        self._inputs: dict[tuple[torch.Size, ...], list[Tensor]] = {}
        self._graphs: dict[tuple[torch.Size, ...], torch.cuda.CUDAGraph] = {}
        # The graphs run one after another and return nothing, so they can share their memory.
        self._memory = torch.cuda.graph_pool_handle()
        self._recording_stream = torch.cuda.Stream()

    def __call__(self, *tensors: Tensor) -> None:
        """Run the update plainly the first time that its shapes occur, and from then on replay."""
        shapes = tuple(tensor.shape for tensor in tensors)
        if shapes not in self._inputs:
            # cuDNN and the optimiser set themselves up here, which they cannot while recorded.
            self._inputs[shapes] = [tensor.to(self._device) for tensor in tensors]
            self._update(*self._inputs[shapes])
            return
        for target, tensor in zip(self._inputs[shapes], tensors, strict=True):
            target.copy_(tensor.pin_memory(), non_blocking=True)
        if shapes not in self._graphs:
            self._graphs[shapes] = self._record(self._inputs[shapes])
        self._graphs[shapes].replay()

    def _record(self, inputs: list[Tensor]) -> torch.cuda.CUDAGraph:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.stream(self._recording_stream):
            graph.capture_begin(pool=self._memory)
            self._update(*inputs)
            graph.capture_end()
        return graph
