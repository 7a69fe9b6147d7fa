"""What the models that use torch share."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn

from weaksound.core.clips import Array
from weaksound.core.devices import require_device as require_device

_PREFIX = "network."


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
