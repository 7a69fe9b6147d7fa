"""Keeping ``reports/`` a copy of one study's reports."""

import filecmp
import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

_MANIFEST = ".copied.json"


def is_published(source: Path, copy: Path) -> bool:
    """Whether `copy` is the same as `source`, among the copies of that study's reports."""
    return _manifest(copy.parent)["from"] == str(source.parent) and _is_same(source, copy)


def publish(reports: Path, copies: Path) -> None:
    """Copy all of a study's `reports`, and remove the copies of any other's. Users' files stay."""
    names = sorted(path.name for path in reports.glob("[!.]*") if path.is_file())
    copies.mkdir(exist_ok=True)
    for name in set(_manifest(copies)["names"]) - set(names):
        if not (reports / name).exists():
            (copies / Path(name).name).unlink(missing_ok=True)
    # Several of these jobs may run at once, beside others that are redoing a report.
    partial = copies / f".partial.{os.getpid()}"
    try:
        partial.write_text(json.dumps({"from": str(reports), "names": names}))
        partial.replace(copies / _MANIFEST)
        for name in names:
            with suppress(FileNotFoundError):
                if not _is_same(reports / name, copies / name):
                    shutil.copyfile(reports / name, partial).replace(copies / name)
    finally:
        partial.unlink(missing_ok=True)


def _manifest(copies: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((copies / _MANIFEST).read_bytes()))
    except FileNotFoundError:
        return {"from": None, "names": []}


def _is_same(source: Path, copy: Path) -> bool:
    return source.exists() and copy.exists() and filecmp.cmp(source, copy, shallow=False)
