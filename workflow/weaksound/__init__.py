"""Sound classifiers from weak, incomplete labels."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from weaksound.predictor import Predictor


def load_model(path: str | Path, device: str = "cpu") -> "Predictor":
    """Open a model file, ready to score audio files."""
    # Late, because the Snakefile imports this package and must not wait for audio libraries.
    from weaksound.predictor import Predictor

    return Predictor(path, device)
