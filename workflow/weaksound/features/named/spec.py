"""How the embeddings of named encoders describe themselves: a kind for each runtime."""

from pathlib import Path

from weaksound.features.onnx_file.spec import files_of_network
from weaksound.features.registry import FeatureKind, register_features

TFLITE_NETWORK = "network.tflite"
"""The name under which the file's bytes are stored, as an encoder's only weights."""


def files_of_copy(*, copy: str | None, **_: object) -> list[Path]:
    """Return the files of the user's own copy, if there is one."""
    return files_of_network(encoder=copy) if copy else []


register_features(
    "named_onnx",
    FeatureKind(
        "weaksound.features.onnx_file.encoder:OnnxEncoder",
        seconds=6000,
        fetch="weaksound.features.named.weights:fetch_onnx",
        fetch_reads=files_of_copy,
    ),
)
register_features(
    "named_tflite",
    FeatureKind(
        "weaksound.features.named.tflite:TfliteEncoder",
        seconds=1000,
        fetch="weaksound.features.named.weights:fetch_tflite",
        fetch_reads=files_of_copy,
    ),
)
