"""Getting an encoder's files, and keeping just the weights that its first layers need."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from huggingface_hub import snapshot_download
from safetensors import safe_open

from weaksound.clips import Array
from weaksound.core.errors import InputError
from weaksound.features.embedding.spec import ALLOWS_BFLOAT16, SETTINGS_FILES, require_library

_KEY = "pretrained.encoder"


class _Layout(NamedTuple):
    used: str
    """Matches the names of the encoder's weights, and captures them without any prefix."""
    depth_key: str
    layers: int | None
    """How many serve best; None for all. Speech models forget other sounds as they go deeper."""


_LAYOUTS = {
    "whisper": _Layout(r"(?:model\.)?encoder\.(.+)", "encoder_layers", 1),
    "wav2vec2": _Layout(r"(?:wav2vec2\.)?((?:feature_|encoder\.).+)", "num_hidden_layers", 1),
    "audio-spectrogram-transformer": _Layout(
        r"(?:audio_spectrogram_transformer\.)?((?:embeddings|encoder|layer).+)",
        "num_hidden_layers",
        None,
    ),
}


def fetch_encoder(*, encoder: str, layers: int | None) -> dict[str, Array]:
    """Return the weights by name, and the bytes of each of `SETTINGS_FILES`."""
    folder = Path(encoder).expanduser()
    if not folder.is_dir():
        folder = _download(encoder)
    try:
        config, front = (json.loads((folder / name).read_bytes()) for name in SETTINGS_FILES)
    except (OSError, ValueError):
        raise InputError(
            f"{_KEY}: {encoder} lacks a readable {' or '.join(SETTINGS_FILES)}; save both the "
            "model and its feature extractor there, with save_pretrained"
        ) from None
    if (layout := _LAYOUTS.get(config.get("model_type"))) is None:
        raise InputError(
            f"{_KEY}: {encoder} is a '{config.get('model_type')}' model; choose one of the "
            "Whisper, wav2vec2 or AST families, or wrap it as a plug-in's kind of feature"
        )
    require_library(config["model_type"])
    depth = config[layout.depth_key]
    config[layout.depth_key] = layers = layers or layout.layers or depth
    if layers > depth:
        raise InputError(f"pretrained.layers: {encoder} has only {depth}, not {layers}; lower it")
    if not (weights := dict(_weights(folder, layout, layers))):
        raise InputError(f"{_KEY}: {encoder} has no encoder's weights in a .safetensors file")
    config[ALLOWS_BFLOAT16] = True
    texts = (np.frombuffer(json.dumps(part).encode(), np.uint8) for part in (config, front))
    return weights | dict(zip(SETTINGS_FILES, texts, strict=True))


def _download(name: str) -> Path:
    try:
        return Path(snapshot_download(name, allow_patterns=[*SETTINGS_FILES, "model*.safetensors"]))
    except Exception as error:  # the hub's own, and those of its HTTP library
        raise InputError(
            f"{_KEY}: '{name}' is no folder and no plug-in's kind of feature, and Hugging Face did "
            f"not supply it ({str(error).strip().splitlines()[0]}). Correct it, give a folder "
            "with a copy, or set models: [mil], which needs no download"
        ) from None


def _weights(folder: Path, layout: _Layout, layers: int) -> Iterator[tuple[str, Array]]:
    for path in sorted(folder.glob("*.safetensors")):
        try:
            file: Any = safe_open(path, "pt")
        except Exception as error:  # safetensors' own derives from nothing narrower
            raise InputError(f"{_KEY}: cannot read {path} ({error}); get it again") from None
        for name in file.keys():  # noqa: SIM118 (it is no mapping)
            layer = re.search(r"(?:^|\.)layers?\.(\d+)\.", name)
            if (used := re.fullmatch(layout.used, name)) and not (
                layer and int(layer[1]) >= layers
            ):
                values = file.get_tensor(name).float()
                is_half = torch.equal(values.half().float(), values)
                yield used[1], (values.half() if is_half else values).numpy()
