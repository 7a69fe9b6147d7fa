"""Getting a named encoder's weights, from where they are published or from the user's copy."""

import logging
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pooch
import requests

from weaksound.core.clips import Array
from weaksound.core.errors import InputError
from weaksound.core.logs import NOTE
from weaksound.features.extras import import_onnx, import_tflite
from weaksound.features.file_encoder import FileEncoder
from weaksound.features.named.spec import TFLITE_NETWORK
from weaksound.features.named.table import NAMED_ENCODERS
from weaksound.features.named.tflite import TfliteEncoder
from weaksound.features.onnx_file.encoder import OnnxEncoder
from weaksound.features.onnx_file.graph import read_network

logger = logging.getLogger(__name__)


def fetch_onnx(**options: Any) -> dict[str, Array]:
    """Return the part of the network that gives the embedding."""
    for library in ("onnx", "onnxruntime"):  # before a long download
        import_onnx(library)
    return _fetch(lambda path: read_network(str(path), options["output"]), OnnxEncoder, **options)


def fetch_tflite(**options: Any) -> dict[str, Array]:
    """Return the network's file as it is."""
    import_tflite("ai_edge_litert.interpreter")  # before a long download
    member = NAMED_ENCODERS[options["encoder"]].file
    return _fetch(lambda path: _read_tflite(path, member), TfliteEncoder, **options)


def _fetch(
    read: Callable[[Path], dict[str, Array]],
    runner: Callable[..., FileEncoder],
    *,
    encoder: str,
    copy: str | None,
    **framing: Any,
) -> dict[str, Array]:
    """Try the weights too, so that a wrong file stops one job and not one for every shard."""
    named = NAMED_ENCODERS[encoder]
    path = Path(copy).expanduser() if copy else _download(encoder)
    fix = f"give {named.file}, from {named.address}, or remove the setting to have it downloaded"
    if not path.is_file():
        raise InputError(f"pretrained.weights: there is no file {path.absolute()}; {fix}")
    try:
        weights = read(path)
        trial = runner(encoder=path.name, weights=weights, **framing)
        width = trial.embed(np.zeros((1, trial.window), np.float32)).shape[1]
        if width != named.width:
            raise InputError(f"its embedding has {width} values, not {named.width}")
    except InputError as fault:
        if not copy:
            raise
        raise InputError(
            f"pretrained.weights: {path} does not run as {encoder}; {fix} ({fault})"
        ) from None
    logger.log(
        NOTE,
        "%s is by %s, under %s. Your models will hold its weights",
        *(encoder, named.makers, named.licence),
    )
    return weights


def _download(encoder: str) -> Path:
    """Return the published file, in the user's cache."""
    named = NAMED_ENCODERS[encoder]
    cache = pooch.os_cache("weaksound")
    try:
        return Path(pooch.retrieve(named.address, named.checksum, path=cache))
    except requests.RequestException as error:
        response = error.response
        cause = type(error).__name__ if response is None else f"HTTP {response.status_code}"
    except ValueError:
        cause = f"what arrived lacks the checksum {named.checksum}"
    raise InputError(
        f"pretrained.encoder: could not download {encoder} ({cause}). Try again, or get "
        f"{named.address} on any machine, and set pretrained.weights to that file"
    )


def _read_tflite(path: Path, member: str) -> dict[str, Array]:
    """Read the network's file, or the archive that it is published in."""
    if path.suffix.lower() != ".zip":
        return {TFLITE_NETWORK: np.fromfile(path, np.uint8)}
    try:
        with zipfile.ZipFile(path) as archive:
            return {TFLITE_NETWORK: np.frombuffer(archive.read(member), np.uint8)}
    except (zipfile.BadZipFile, KeyError):
        raise InputError(f"{path.name} is no whole archive with {member} in it") from None
