"""Random streams that depend on what they are for, never on the order of jobs."""

import hashlib

import numpy as np


def derive_seed(seed: int, *purpose: str | int) -> int:
    """Return a 32-bit seed for one purpose, such as ``("draws", fold, "train")``."""
    key = "/".join(str(part) for part in (seed, *purpose))
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:4], "big")


def derive_rng(seed: int, *purpose: str | int) -> np.random.Generator:
    """Return a generator seeded by `derive_seed`."""
    return np.random.default_rng(derive_seed(seed, *purpose))
