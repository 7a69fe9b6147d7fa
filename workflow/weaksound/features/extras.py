"""Importing the libraries that only some encoders need."""

import importlib
import os
from typing import Any

from weaksound.core.errors import InputError

_INSTALL_ONNX = "pip install onnx onnxruntime, or install weaksound[onnx]"
_INSTALL_TFLITE = "pip install ai-edge-litert, or install weaksound[tflite]"


def import_onnx(name: str) -> Any:
    """Return the module `onnx` or `onnxruntime`, or say how to install it."""
    # Otherwise onnxruntime reports its use to Microsoft, from the moment that it starts.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    return _imported(name, f"an ONNX encoder needs {name}", _INSTALL_ONNX)


def import_tflite(name: str) -> Any:
    """Return a module of LiteRT, or `flatbuffers`, which comes with it; or say how to get them."""
    return _imported(name, "a TFLite encoder needs ai-edge-litert", _INSTALL_TFLITE)


def _imported(name: str, need: str, install: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        raise InputError(f"{need}, which is not installed; run {install}") from None
