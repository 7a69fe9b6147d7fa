"""Sound classifiers from weak, incomplete labels."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from weaksound.predictor import Predictor


def load_model(
    path: str | Path,
    device: str = "cpu",
    plugins: Iterable[str | Path] = (),
    *,
    any_rate: bool = False,
) -> "Predictor":
    """Open a model file, ready to score audio files. `plugins` define what is not built in."""
    # Late, because the Snakefile imports this package and must not wait for audio libraries.
    from weaksound.predictor import Predictor

    return Predictor(path, device, plugins, any_rate=any_rate)
