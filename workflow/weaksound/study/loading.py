"""From the merged configuration to a study, with the blocks of its plug-ins."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field, create_model

from weaksound.core.errors import InputError
from weaksound.core.plugins import load_plugins
from weaksound.core.section import Section, suggest
from weaksound.features.registry import KINDS, FeatureKind
from weaksound.models.registry import MODELS, Entry
from weaksound.study.checking import checked_settings, with_nulls
from weaksound.study.settings import Study
from weaksound.study.sweep import points_of

_OF_THE_PAPER, _FOR_TAGS = ["lrm_nmd", "cnn"], ["pretrained"]


def load_settings(config: Mapping[str, Any]) -> Study:
    """Return the checked settings, or raise an `InputError` that names the key and the fix."""
    values = with_nulls(config)
    plugins = values["plugins"] = values.get("plugins") or []
    load_plugins(plugins if isinstance(plugins, list) else [plugins])
    if values.get("models") is None:
        values.pop("models", None)
    values["sweep"] = values.get("sweep") or {}
    study = checked_settings(_schema(), values)
    default = _FOR_TAGS if study.entry.is_tagged or study.entry.archive else _OF_THE_PAPER
    study = study.model_copy(update={"models": study.models or default})
    points_of(study)  # checks them
    return study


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
