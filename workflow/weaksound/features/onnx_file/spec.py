"""How an ONNX file's embeddings describe themselves. A model names the file, in its settings."""

import glob
from pathlib import Path

from weaksound.features.registry import FeatureKind, register_features

NETWORK = "network.onnx"
"""The name under which the network's bytes are stored, as an encoder's only weights."""


def files_of_network(*, encoder: str, **_: object) -> list[Path]:
    """Return the file, and any that exporters keep its weights in, such as ``net.onnx.data``."""
    path = Path(encoder).expanduser()
    return sorted(path.parent.glob(f"{glob.escape(path.name)}*"))


register_features(
    "onnx_file",
    FeatureKind(
        "weaksound.features.onnx_file.encoder:OnnxEncoder",
        seconds=6000,
        fetch="weaksound.features.onnx_file.graph:fetch_network",
        fetch_reads=files_of_network,
    ),
)
