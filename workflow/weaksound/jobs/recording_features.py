"""Computing the features of whole recordings."""

from pathlib import Path
from typing import Any

from weaksound.core.tables import read_table
from weaksound.features.cache import write_recording_features


def recording_features(
    root: str | Path,
    audio: Path,
    spec: dict[str, Any],
    *,
    features: Path,
    logic: str,
    labels: Path,
) -> None:
    """Write one kind of feature for every indexed recording."""
    write_recording_features(
        features, Path(root), read_table(audio), spec, logic=logic, labels=labels
    )
