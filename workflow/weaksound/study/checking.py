"""Validating settings, with one line for the first fault."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from weaksound.core.errors import InputError
from weaksound.core.section import suggest
from weaksound.study.settings import Study


def checked_settings(schema: type[Study], values: Mapping[str, Any]) -> Study:
    """Return the settings, or raise an `InputError` that names the key and the fix."""
    with _explained(schema):
        study = schema.model_validate(values)
    for name in study.variants:
        with _explained(study.entry_of(name).settings, "variants", name):
            study.settings_of(name)
    plain = [name for name in study.model_names if study.entry_of(name).code]
    for name in study.model_names:
        for member in study.members(name):
            if member not in plain:
                key = f"variants.{name}" if name in study.variants else name
                raise InputError(f"{key}.models: cannot fuse '{member}'; {suggest(member, plain)}")
    return study


def with_nulls(value: Any) -> Any:
    """Snakemake's ``--config`` hands nested values over as text, ``null`` included."""
    if isinstance(value, Mapping):
        return {key: with_nulls(item) for key, item in value.items()}
    return None if value == "null" else value


@contextmanager
def _explained(schema: type[BaseModel], *prefix: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        # A misspelt key also makes the right one missing; the misspelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise InputError(_explain(fault, schema, prefix)) from None


def _explain(fault: ErrorDetails, schema: Any, prefix: tuple[str, ...]) -> str:
    path = [part for part in fault["loc"] if isinstance(part, str) and part != "[key]"]
    key = ".".join([*prefix, *path])
    if fault["type"] == "extra_forbidden":
        for part in path[:-1]:
            fields = getattr(schema, "model_fields", None)
            schema = fields[part].annotation if fields else get_args(schema)[-1]
            if type(None) in get_args(schema):  # an optional block
                schema = get_args(schema)[0]
        return f"{key}: unknown key; {suggest(path[-1], schema.model_fields)}"
    if fault["type"] == "missing":
        return f"{key}: is missing; add it"
    if fault["type"] == "value_error":
        return f"{key}: {fault['ctx']['error']}".removeprefix(": ")
    if fault["type"] in ("model_type", "dict_type"):
        return f"{key}: should be a block of 'key: value' settings, not {fault['input']!r}"
    message = fault["msg"].removeprefix("Input ")
    return f"{key}: {message[0].lower()}{message[1:]}, not {fault['input']!r}"
