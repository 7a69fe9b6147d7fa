"""Validating the merged configuration, with one line for the first fault."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, get_args

from pydantic import BaseModel, Field, ValidationError, create_model
from pydantic_core import ErrorDetails

from weaksound.core.errors import InputError
from weaksound.core.plugins import load_plugins
from weaksound.core.section import Section, suggest
from weaksound.features.registry import KINDS, FeatureKind
from weaksound.models.registry import MODELS, Entry
from weaksound.study.settings import Study

_OF_THE_PAPER, _FOR_TAGS = ["lrm_nmd", "cnn"], ["pretrained"]


def load_settings(config: Mapping[str, Any]) -> Study:
    """Return the checked settings, or raise an `InputError` that names the key and the fix."""
    values = _with_nulls(config)
    plugins = values["plugins"] = values.get("plugins") or []
    load_plugins(plugins if isinstance(plugins, list) else [plugins])
    if values.get("models") is None:
        values.pop("models", None)
    schema = _schema()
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
    default = _FOR_TAGS if study.entry.is_tagged or study.entry.archive else _OF_THE_PAPER
    return study.model_copy(update={"models": study.models or default})


def _schema() -> type[Study]:
    """Return `Study` with a block for each registered model and kind of feature."""
    blocks: dict[str, Any] = {
        key: declared.annotation for key, declared in Study.model_fields.items()
    }
    entries: list[tuple[str, Entry | FeatureKind]] = [*MODELS.items(), *KINDS.items()]
    for name, entry in entries:
        key = entry.section or name
        if not issubclass(entry.settings, Section):
            raise InputError(f"plugins: the settings of '{name}' should derive from Section")
        is_attribute = key not in blocks and hasattr(Study, key)
        if is_attribute or blocks.setdefault(key, entry.settings) is not entry.settings:
            raise InputError(f"plugins: '{key}' is a key of the configuration already; rename it")
    for name, model in MODELS.items():
        if model.features not in KINDS:
            fix = suggest(model.features, KINDS)
            raise InputError(
                f"plugins: {name} reads the unknown features '{model.features}'; {fix}"
            )
    added: dict[str, Any] = {
        key: (block, Field({}, validate_default=True))
        for key, block in blocks.items()
        if key not in Study.model_fields
    }
    return create_model("Settings", __base__=Study, **added)


def _with_nulls(value: Any) -> Any:
    """Snakemake's ``--config`` hands nested values over as text, ``null`` included."""
    if isinstance(value, Mapping):
        return {key: _with_nulls(item) for key, item in value.items()}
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
