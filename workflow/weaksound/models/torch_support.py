"""What the models that use torch share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from weaksound.clips import Array
from weaksound.errors import InputError

_PREFIX = "network."
_PIECE_FRAMES = 2048


def require_device(name: str) -> torch.device:
    """Return the device, or refuse: a quiet fall-back to the CPU would waste a GPU booking."""
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError(
            "device: torch sees no CUDA device; install a CUDA build of torch and run on a GPU "
            "node, or set device: cpu"
        )
    return torch.device(name)


@contextmanager
def without_denormals() -> Iterator[None]:
    """Treat values below 1e-38 as zero: decaying activations get there, and slow a CPU down."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def export_network(network: nn.Module) -> dict[str, Array]:
    """Return a copy of the network's state as named arrays."""
    return {
        _PREFIX + key: value.cpu().numpy().copy() for key, value in network.state_dict().items()
    }


def import_network(network: nn.Module, weights: dict[str, Array]) -> None:
    """Load what `export_network` returned, and switch to inference."""
    network.load_state_dict({k: torch.tensor(weights[_PREFIX + k]) for k in network.state_dict()})
    network.eval()


def in_pieces(
    function: Callable[[Tensor], Tensor], frames: Tensor, *, reach: int, stride: int = 1
) -> Tensor:
    """Apply a convolutional `function` along the first axis, in bounded memory.

    It gives one row per `stride` frames, and looks at most `reach` frames to either side.
    """
    margin = -(-reach // stride) * stride
    pieces = []
    for start in range(0, len(frames), _PIECE_FRAMES):
        lead = min(start, margin)
        rows = function(frames[start - lead : start + _PIECE_FRAMES + margin])
        pieces.append(rows[lead // stride :][: _PIECE_FRAMES // stride])
    return torch.cat(pieces)
