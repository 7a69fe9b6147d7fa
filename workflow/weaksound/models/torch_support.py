"""What the models that use torch share."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from torch import nn

from weaksound.clips import Array
from weaksound.core.errors import InputError

_PREFIX = "network."


@cache
def require_device(name: str) -> torch.device:
    """Return the device, or refuse: a quiet fall-back to the CPU would waste a GPU booking."""
    device = torch.device(name)
    if device.type == "cuda":
        if not torch.cuda.is_available():
            raise InputError(
                "device: torch sees no CUDA device; install a CUDA build of torch and run on a GPU "
                "node, or set device: cpu"
            )
        # torch also reports a card that its build has no kernels for.
        try:
            ones = torch.ones(2, 2, device=device)
            (ones @ ones).sum().item()
        except (RuntimeError, AssertionError) as error:
            raise InputError(
                f"device: torch {torch.__version__} cannot run on this GPU "
                f"({str(error).splitlines()[0]}); install a build for this card and driver, "
                "or set device: cpu"
            ) from None
    return device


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
