"""Validating the merged configuration, with one line for the first fault."""

from collections.abc import Mapping
from typing import Any, get_args

from pydantic import ValidationError, create_model
from pydantic_core import ErrorDetails

from weaksound.errors import InputError
from weaksound.models.registry import MODELS
from weaksound.settings.study import Study, suggest


def load_settings(config: Mapping[str, Any]) -> Study:
    """Return the checked settings, or raise an `InputError` that names the key and the fix."""
    blocks: dict[str, Any] = {
        entry.section or name: (entry.settings, entry.settings()) for name, entry in MODELS.items()
    }
    schema = create_model("Settings", __base__=Study, **blocks)
    try:
        return schema.model_validate(_with_nulls(config))
    except ValidationError as error:
        # A misspelt key also makes the right one missing; the misspelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise InputError(_explain(fault, schema)) from None


def _with_nulls(value: Any) -> Any:
    """Snakemake's ``--config`` hands nested values over as text, ``null`` included."""
    if isinstance(value, Mapping):
        return {key: _with_nulls(item) for key, item in value.items()}
    return None if value == "null" else value


def _explain(fault: ErrorDetails, schema: Any) -> str:
    path = [part for part in fault["loc"] if isinstance(part, str) and part != "[key]"]
    key = ".".join(path)
    if fault["type"] == "extra_forbidden":
        for part in path[:-1]:
            fields = getattr(schema, "model_fields", None)
            schema = fields[part].annotation if fields else get_args(schema)[-1]
        return f"{key}: unknown key; {suggest(path[-1], schema.model_fields)}"
    if fault["type"] == "value_error":
        return f"{key}: {fault['ctx']['error']}".removeprefix(": ")
    if fault["type"] in ("model_type", "dict_type"):
        return f"{key}: should be a block of 'key: value' settings, not {fault['input']!r}"
    message = fault["msg"].removeprefix("Input ")
    return f"{key}: {message[0].lower()}{message[1:]}, not {fault['input']!r}"
