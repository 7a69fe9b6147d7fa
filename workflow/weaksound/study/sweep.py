"""The points of a sweep: each is the study with some of its settings changed."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from itertools import combinations, product
from typing import Any, NamedTuple, TypeAlias

from weaksound.core.contents import digest_of
from weaksound.core.errors import InputError
from weaksound.study.checking import checked_settings, with_nulls
from weaksound.study.settings import Study, once_per_study

Values: TypeAlias = dict[str, Any]
"""Settings by their dotted names."""

_MOST_POINTS = 1000
# These choose the recordings, the runs or the reports, which all points must have in common.
_FIXED = (
    *("corpus", "corpora", "study", "plugins", "limits", "gpu_partition", "folds", "repeats"),
    *("models", "figure1", "figure2", "scenes", "review", "survey", "audit", "measure", "sweep"),
)
_FITS_A_FOLDER = re.compile(r"[a-z0-9_.-]{0,29}[a-z0-9]")


class Point(NamedTuple):
    """One value of every swept setting, and the study that has them."""

    values: Values
    study: Study


def swept_keys(study: Study) -> list[list[str]]:
    """Return the dotted names of each dimension of the sweep. Those of one vary together."""
    return [list(choices[0]) for choices in _dimensions(study)]


@once_per_study
def points_of(study: Study) -> list[Point]:
    """Return the checked points, with the first setting varying slowest."""
    if not (dimensions := _dimensions(study)):
        return []
    if (count := math.prod(map(len, dimensions))) > _MOST_POINTS:
        raise InputError(f"sweep: {count} combinations are over {_MOST_POINTS}; give fewer values")
    points: list[Point] = []
    for choices in product(*dimensions):
        written = {key: value for choice in choices for key, value in choice.items()}
        try:
            changed = with_changes(study, written)
        except InputError as error:
            raise InputError(f"sweep: {error}") from None
        # As the settings have read them, so that 0, 0.0 and "0" are one value.
        values = {key: value_at(changed, key) for key in written}
        if all(values != point.values for point in points):
            points.append(Point(values, changed))
    return points


def with_changes(study: Study, changes: Values) -> Study:
    """Return the checked study with other values, and with no sweep. Blocks merge key by key."""
    blocks = {name: getattr(study, name) for name in type(study).model_fields}
    touched = {key.partition(".")[0] for key in changes}
    blocks |= study.model_dump(include=touched, exclude_unset=True)
    for key, value in changes.items():
        for name in reversed(key.split(".")):
            value = {name: value}
        blocks = _merged(blocks, value)
    return checked_settings(type(study), blocks | {"sweep": {}})


def value_at(study: Study, key: str) -> Any:
    """Return a setting as plain data; None if its block is absent."""
    first, *rest = key.split(".")
    value = study.model_dump(mode="json", include={first})[first]
    if first == "variants" and rest and rest[0] in study.variants:
        value[rest[0]] |= study.settings_of(rest[0]).model_dump(mode="json")
    for name in rest:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def as_cell(value: Any) -> str | float:
    """Return a setting's value as a table shows it."""
    if isinstance(value, list) and len(value) == 1:
        return as_cell(value[0])
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        return value
    return json.dumps(value, ensure_ascii=False)


def folder_name(changes: Values) -> str:
    """Return a name such as ``labels.wrong-0.2+segments.events-3``, the same in any sweep."""
    parts = []
    for key, value in sorted(changes.items()):
        text = str(as_cell(value))
        parts.append(f"{key}-{text if _FITS_A_FOLDER.fullmatch(text) else digest_of(text)[:12]}")
    return "+".join(parts)


@once_per_study
def _dimensions(study: Study) -> list[list[Values]]:
    dimensions = [_choices(name, values) for name, values in _flattened(study.sweep)]
    keys = [key for choices in dimensions for key in choices[0]]
    for key in keys:
        if key.partition(".")[0] in _FIXED:
            raise InputError(
                f"sweep: {key} cannot be swept, since all runs of a sweep share it; "
                "set it outside sweep"
            )
    for outer, inner in combinations(sorted(keys), 2):
        if f"{inner}.".startswith(f"{outer}."):
            raise InputError(f"sweep: {inner} is swept twice; keep one")
    return dimensions


def _flattened(block: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Take ``{labels: {wrong: […]}}`` for ``{labels.wrong: […]}``."""
    for name, values in block.items():
        if isinstance(values, Mapping):
            yield from _flattened(values, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", values


def _choices(name: str, values: Any) -> list[Values]:
    """Return the values of one entry. Its name may join several settings by commas."""
    keys = [key.strip() for key in name.split(",")]
    if not all(re.fullmatch(r"[\w-]+(\.[\w-]+)*", key, re.ASCII) for key in keys):
        raise InputError(f"sweep: {name!r} is no setting's name; write it like segments.events")
    if len(set(keys)) < len(keys):
        raise InputError(f"sweep: {name!r} names a setting twice; keep one")
    if not (values := values if isinstance(values, list) else [values]):
        raise InputError(f"sweep: {name} has no values; give a list of them")
    rows = values if len(keys) > 1 else [[value] for value in values]
    for row in rows:
        if not isinstance(row, list) or len(row) != len(keys):
            raise InputError(
                f"sweep: each value of {name!r} should be a list of {len(keys)}, not {row!r}"
            )
    return [dict(zip(keys, map(with_nulls, row), strict=True)) for row in rows]


def _merged(old: Any, new: Any) -> Any:
    if not isinstance(old, Mapping) or not isinstance(new, Mapping):
        return new
    return {**old, **{name: _merged(old.get(name), value) for name, value in new.items()}}
