"""Reading a folder as transformers saves it."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open

from weaksound.core.clips import Array
from weaksound.core.errors import InputError

_KEY = "pretrained.encoder"


def read_settings(folder: Path, encoder: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the settings of the network, and of its feature extractor."""
    config = _read_json(folder / "config.json")
    # In transformers 5, a processor keeps the second within its own file, and that comes first.
    processor = _read_json(folder / "processor_config.json")
    front = processor.get("feature_extractor") or _read_json(folder / "preprocessor_config.json")
    if not config or not front:
        lacking = "preprocessor_config.json or processor_config.json" if config else "config.json"
        raise InputError(
            f"{_KEY}: {encoder} lacks a readable {lacking}; save both the model and its feature "
            "extractor there, with save_pretrained"
        )
    return config, front


def read_weights(
    folder: Path, encoder: str, kept_as: Callable[[str], str | None]
) -> Iterator[tuple[str, Array]]:
    """Yield the weights that `kept_as` gives a name to, in float16 if that loses nothing."""
    for path in _weight_files(folder, encoder, kept_as):
        try:
            file: Any = safe_open(path, "pt")
        except Exception as error:  # safetensors' own derives from nothing narrower
            raise InputError(f"{_KEY}: cannot read {path} ({error}); get it again") from None
        for name in file.keys():  # noqa: SIM118 (it is no mapping)
            if new_name := kept_as(name):
                values = file.get_tensor(name).float()
                is_half = torch.equal(values.half().float(), values)
                yield new_name, (values.half() if is_half else values).numpy()


def _weight_files(folder: Path, encoder: str, kept_as: Callable[[str], str | None]) -> list[Path]:
    """Return the one main file, or else the shards that are needed, or else every file."""
    if (whole := folder / "model.safetensors").exists():
        return [whole]
    index = folder / "model.safetensors.index.json"
    if not (shard_of := _read_json(index).get("weight_map")):
        return sorted(folder.glob("*.safetensors"))
    shards = sorted({shard for name, shard in shard_of.items() if kept_as(name)})
    if missing := [shard for shard in shards if not (folder / shard).exists()]:
        raise InputError(
            f"{_KEY}: {encoder} lacks the shard {missing[0]}, which its {index.name} lists; "
            "get a whole copy"
        )
    return [folder / shard for shard in shards]


def _read_json(path: Path) -> dict[str, Any]:
    """Return what a file holds, or nothing if there is no such file."""
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"{_KEY}: cannot read {path} ({error}); get it again") from None
