"""From the merged configuration to a study, with the blocks of its plug-ins."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, create_model

from weaksound.core.errors import InputError
from weaksound.core.plugins import load_plugins
from weaksound.core.section import Section, suggest
from weaksound.corpus.settings import CorpusSettings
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
    study = study.model_copy(
        update={"corpora": study.corpora | {study.corpus: _with_tables(study)}}
    )
    points_of(study)  # checks them
    return study


def table_of(study: Study, setting: Literal["verdicts", "audit"]) -> Path:
    """Return the table of answers that the corpus names, or else the one that is named after it."""
    named = getattr(study.entry, setting)
    return Path(named).expanduser() if named else Path(f"{study.corpus}.{setting}.csv")


def _with_tables(study: Study) -> CorpusSettings:
    """Return the corpus's entry, with the tables that answers went to while it named none."""
    entry, found = study.entry, {}
    for setting, is_possible in (
        ("verdicts", entry.is_tagged or entry.archive),
        ("audit", entry.archive),
    ):
        usual, named = Path(f"{study.corpus}.{setting}.csv"), getattr(entry, setting)
        if not is_possible or not usual.is_file():
            continue
        if not named:
            found[setting] = str(usual)
        elif usual.stat().st_size and usual.resolve() != Path(named).expanduser().resolve():
            raise InputError(
                f"corpora.{study.corpus}.{setting}: {usual} holds answers too; move its rows to "
                f"{named}, and delete it"
            )
    return entry.model_copy(update=found)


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
