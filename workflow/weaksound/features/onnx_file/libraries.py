"""Importing the libraries of the `onnx` extra."""

import importlib
import os
from typing import Any

from weaksound.core.errors import InputError


def import_extra(name: str) -> Any:
    """Return the module `onnx` or `onnxruntime`, or say how to install it."""
    # Otherwise onnxruntime reports its use to Microsoft, from the moment that it starts.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        raise InputError(
            f"an ONNX encoder needs {name}, which is not installed; run pip install onnx "
            "onnxruntime, or install weaksound[onnx]"
        ) from None
