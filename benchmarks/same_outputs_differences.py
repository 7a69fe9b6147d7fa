"""How two folders of results differ, apart from what says when, where or by what code they ran."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

Values = dict[str, Any]
"""What a file says: numbers, texts or arrays of them, each under a name."""

_IGNORED_FILES = re.compile(r"provenance\.|costs\.")
_IGNORED_NAMES = re.compile(r"digest|fingerprint|^@description$")
_ABSOLUTE_FOLDER = re.compile(r"(?<![\w./])/(?:[^/\s]+/)+")
_MEDIA = ("snippet.flac",)


def differences(first: Path, second: Path, tolerance: float) -> Iterator[str]:
    """Yield a line for each. Figures and sounds need only be there."""
    names = [_names_below(first), _names_below(second)]
    if not any(names):
        yield ": nothing was kept"
    for name in sorted(names[0] | names[1]):
        if missing := _absence(name, *names):
            yield f"{name}: {missing}"
        elif read := _READERS.get(Path(name).suffix):
            lines = _differing_values(read(first / name), read(second / name), tolerance)
            yield from (f"{name}: {line}" for line in lines)


def _names_below(folder: Path) -> set[str]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)) for path in files if not _IGNORED_FILES.match(path.name)}


def _absence(name: str, first: set[str], second: set[str]) -> str | None:
    if name in first and name in second:
        return None
    return "only in the first" if name in first else "only in the second"


def _differing_values(first: Values, second: Values, tolerance: float) -> Iterator[str]:
    for name in first | second:
        if _IGNORED_NAMES.search(name):
            continue
        difference = _absence(name, set(first), set(second)) or _difference(
            np.atleast_1d(first[name]), np.atleast_1d(second[name]), tolerance
        )
        if difference:
            yield f"{name}: {difference}"


def _difference(first: Any, second: Any, tolerance: float) -> str | None:
    if first.shape != second.shape:
        return f"shape {first.shape} became {second.shape}"
    are_numbers = first.dtype.kind in "biuf" and second.dtype.kind in "biuf"
    if are_numbers:
        first, second = first.astype(float), second.astype(float)
        differs = ~np.isclose(first, second, rtol=0, atol=tolerance, equal_nan=True)
    else:
        first, second = _texts(first), _texts(second)
        differs = first != second
    if not differs.any():
        return None
    place = np.flatnonzero(differs)[0]
    extent = f", by up to {np.abs(first - second)[differs].max():.3g}" if are_numbers else ""
    example = f"at {place}, {first.item(place)!r} became {second.item(place)!r}"
    return f"{differs.sum()} of {differs.size} differ{extent}; {example}"


def _texts(values: Any) -> Any:
    texts = (value.decode() if isinstance(value, bytes) else str(value) for value in values.flat)
    return np.array([_ABSOLUTE_FOLDER.sub("", text) for text in texts], str)


def _flattened(value: Any, name: str = "") -> Values:
    if isinstance(value, list):
        value = dict(enumerate(value))
    if not isinstance(value, dict) or not value:
        return {name: value}
    parts = (_flattened(part, f"{name}/{key}") for key, part in value.items())
    return {key: leaf for part in parts for key, leaf in part.items()}


def _columns(table: pd.DataFrame, prefix: str = "") -> Values:
    return {f"{prefix}{name}": column.to_numpy() for name, column in table.items()}


def _read_table(path: Path) -> Values:
    table = pd.read_csv(path, float_precision="round_trip")
    return {"header": ",".join(table)} | _columns(table)


def _read_json(path: Path) -> Values:
    return _flattened(json.loads(path.read_bytes()))


def _read_lines(path: Path) -> Values:
    return {"lines": path.read_text().splitlines()}


def _read_page(path: Path) -> Values:
    if not (found := re.search('id="data">(.*?)</script>', path.read_text(), re.DOTALL)):
        return {}
    data = json.loads(found[1])
    values = {"classes": data["classes"]}
    for part in ("questions", "examples"):
        table = pd.json_normalize(data[part]).drop(columns=list(_MEDIA), errors="ignore")
        values |= _columns(table, f"{part}/")
    return values


def _read_hdf5(path: Path) -> Values:
    values: Values = {}

    def add(name: str, node: Any) -> None:
        if isinstance(node, h5py.Dataset):
            values[name] = node[()]
        for key, value in node.attrs.items():
            is_json = isinstance(value, str) and value.startswith("{")
            values.update(_flattened(json.loads(value) if is_json else value, f"{name}@{key}"))

    with h5py.File(path, locking=False) as file:
        add("", file)
        file.visititems(add)
    return values


_READERS: dict[str, Callable[[Path], Values]] = {
    ".csv": _read_table,
    ".json": _read_json,
    ".txt": _read_lines,
    ".tex": _read_lines,
    ".html": _read_page,
    ".h5": _read_hdf5,
}
