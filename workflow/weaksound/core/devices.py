"""Whether torch can run where it is asked to, and at what precision."""

from functools import cache

import torch

from weaksound.core.errors import InputError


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


def has_bfloat16(device: torch.device) -> bool:
    """Return whether it is a CPU with instructions for bfloat16. Others emulate them, slowly."""
    return device.type == "cpu" and _has_avx512_bf16() and torch.backends.mkldnn.is_available()


def _has_avx512_bf16() -> bool:
    if hasattr(torch.cpu, "get_capabilities"):
        return bool(torch.cpu.get_capabilities().get("avx512_bf16", False))
    # Older releases answer only in private. With no answer, float32 is right on any CPU.
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)())
