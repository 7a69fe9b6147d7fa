"""Shards that were stored before vectors had a version."""

import json
from typing import Any

import h5py

_FIRST_VECTORS = "1"
"""The version of the vectors in them."""


def as_it_was(spec: dict[str, Any]) -> dict[str, Any]:
    """Return the settings of some features without the one that upgrading an old model adds."""
    return {key: value for key, value in spec.items() if key != "zeros_are_background"}


def vectors_of(specs: list[dict[str, Any]], todays: int) -> int:
    """Return the version of a model's vectors. An old model still reads those that it did."""
    is_old = all(spec != as_it_was(spec) for spec in specs)
    return int(_FIRST_VECTORS) if is_old else todays


def files(shard: h5py.File) -> list[dict[str, Any]]:
    """Return the fields of each recording. Version 1 knew only a file's bytes, and no corpus's."""
    listed: list[dict[str, Any]] = json.loads(shard["files"][()]) if "files" in shard else []
    if shard.attrs["format_version"] > 1:
        return listed
    return [
        file
        | {"bytes_digest": file["key"], "first_path": file["path"], "seconds": file["seconds"] or 0}
        for file in listed
    ]


def version(file: h5py.File, wanted: str) -> str:
    """Return the version of a shard's rows.

    An old file does not say which code of a plug-in it was made by, so any will do.
    """
    if "version" in file.attrs:
        return str(file.attrs["version"])
    return wanted if wanted.partition("-")[0] == _FIRST_VECTORS else _FIRST_VECTORS
