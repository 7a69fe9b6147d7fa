"""Getting an encoder's files, and keeping just the weights that its first layers need."""

import json
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from weaksound.core.clips import Array
from weaksound.core.errors import InputError
from weaksound.features.embedding.folder import read_settings, read_weights
from weaksound.features.embedding.hub import download
from weaksound.features.embedding.spec import (
    ALLOWS_BFLOAT16,
    JOINED_FRAMES,
    SETTINGS_FILES,
    require_library,
)
from weaksound.features.embedding.whisper import weight_names

_KEY = "pretrained.encoder"
_JOINED_FRAMES = 2
"""Unless `layers` is set. With four, or with attention thinned too, fewer sounds are found."""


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


def fetch_encoder(
    *, encoder: str, layers: int | None, revision: str | None = None
) -> dict[str, Array]:
    """Return the weights by name, and the bytes of each of `SETTINGS_FILES`."""
    folder = Path(encoder).expanduser()
    if not folder.is_dir():
        folder = download(encoder, revision)
    elif revision:
        raise InputError(f"pretrained.revision: {encoder} is a folder, which has none; remove it")
    config, front = read_settings(folder, encoder)
    if (layout := _LAYOUTS.get(config.get("model_type", ""))) is None:
        raise InputError(
            f"{_KEY}: {encoder} is a '{config.get('model_type')}' model; choose one of the "
            "Whisper, wav2vec2 or AST families, or export it as an ONNX file"
        )
    require_library(config["model_type"])
    depth = config[layout.depth_key]
    if layers is None:
        layers = layout.layers or depth
        if config["model_type"] == "whisper":
            config[JOINED_FRAMES] = _JOINED_FRAMES
    config[layout.depth_key] = layers
    if layers > depth:
        raise InputError(f"pretrained.layers: {encoder} has only {depth}, not {layers}; lower it")
    if not (weights := dict(read_weights(folder, encoder, partial(_kept_as, layout, layers)))):
        raise InputError(f"{_KEY}: {encoder} has no encoder's weights in a model.safetensors file")
    # transformers checks the other families, as it loads them.
    if config["model_type"] == "whisper" and (missing := weight_names(layers) - set(weights)):
        raise InputError(
            f"{_KEY}: the weights of {encoder} lack {min(missing)}; if they come in shards, one "
            "is missing, so get a whole copy"
        )
    config[ALLOWS_BFLOAT16] = True
    texts = (np.frombuffer(json.dumps(part).encode(), np.uint8) for part in (config, front))
    return weights | dict(zip(SETTINGS_FILES, texts, strict=True))


def _kept_as(layout: _Layout, layers: int, name: str) -> str | None:
    """Return a weight's name without its prefix, or None if the first `layers` do not need it."""
    layer = re.search(r"(?:^|\.)layers?\.(\d+)\.", name)
    if layer and int(layer[1]) >= layers:
        return None
    used = re.fullmatch(layout.used, name)
    return used[1] if used else None
