"""Computing the features of whole recordings."""

from pathlib import Path
from typing import Any

from weaksound.core.tables import read_table
from weaksound.features.cache import write_recording_features
from weaksound.features.weights import read_encoder


def recording_features(
    root: str | Path,
    audio: Path,
    spec: dict[str, Any],
    encoder: Path | None,
    *,
    features: Path,
    logic: str,
    labels: Path,
    device: str,
) -> None:
    """Write one kind of feature for every indexed recording."""
    write_recording_features(
        features,
        Path(root),
        read_table(audio),
        spec,
        logic=logic,
        labels=labels,
        weights=read_encoder(encoder),
        device=device,
    )
