"""The encoders that have a name: where each is published, on what terms, and how it is run."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class NamedEncoder:
    """One published network."""

    makers: str
    licence: str
    address: str
    checksum: str
    """Of what `address` gives."""
    file: str
    """The network's file: within the download, if that is a ZIP archive."""
    kind: Literal["named_onnx", "named_tflite"]
    """The kind of feature that runs it."""
    rate: int
    window: float
    hop: float
    """In seconds, as `window` is. This one is our choice, and `pretrained.hop` replaces it."""
    output: str | int
    """The embedding: the name of an ONNX output, or the number of a TFLite tensor."""
    width: int
    peak: float | None = None


NAMED_ENCODERS = {
    "birdnet-2.4": NamedEncoder(
        makers="Kahl, Wood, Eibl and Klinck",
        licence="CC BY-NC-SA 4.0, which forbids commercial use",
        address="https://zenodo.org/records/15050749/files/BirdNET_v2.4_tflite.zip",
        checksum="md5:c13f7fd28a5f7a3b092cd993087f93f7",
        file="audio-model.tflite",
        kind="named_tflite",
        rate=48_000,
        window=3,
        hop=1.5,
        output=545,
        width=1024,
    ),
    "birdnet-3": NamedEncoder(
        makers="the BirdNET Team",
        licence="Apache 2.0",
        address="https://zenodo.org/records/24362980/files/BirdNET+_V3.0_Global_12K_FP32.onnx",
        checksum="sha256:1486452fd754cbddca267f1ef6f15bd244178f117fd1461a4fbc0b14a8dca223",
        file="BirdNET+_V3.0_Global_12K_FP32.onnx",
        kind="named_onnx",
        rate=32_000,
        window=3,
        hop=1.5,
        output="embeddings",
        width=1280,
    ),
    # Google publishes it for TensorFlow alone. This is the conversion that its own library runs.
    "perch-2": NamedEncoder(
        makers="Google, converted to ONNX by justinchuby",
        licence="Apache 2.0",
        address="https://huggingface.co/justinchuby/Perch-onnx/resolve/"
        "da88bf8c37c0b3068fc706fe509f633b9fbd28c1/perch_v2.onnx",
        checksum="sha256:bf0c8467a924cb074663970ca4a0ab1e143602121930209657d0dff5d5cefa1f",
        file="perch_v2.onnx",
        kind="named_onnx",
        rate=32_000,
        window=5,
        hop=1.5,
        output="embedding",
        width=1536,
        peak=0.25,
    ),
}
