"""Keeping ``reports/`` a copy of one study's reports, without touching a user's files there."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from weaksound.core.contents import content_of
from weaksound.core.errors import InputError
from weaksound.study.authorship import in_the_way

_MANIFEST = ".copied.json"


def shown_folder(copies: Path) -> Path | None:
    """Return the folder that the copies were taken from."""
    source = _read_manifest(copies).get("from")
    return Path(source) if source else None


def is_published(source: Path, copy: Path) -> bool:
    """Whether `copy` is the same as `source`, among the copies of that study's reports."""
    is_same = source.exists() and content_of(source) == content_of(copy)
    return is_same and shown_folder(copy.parent) == source.parent


def check_copy(source: Path, copy: Path) -> None:
    """Refuse to put a copy of `source` in the place of a user's file."""
    if _is_users(copy, source, _intact_copies(copy.parent)):
        raise InputError(in_the_way([copy]))


def publish(reports: Path, sources: list[Path], copies: Path) -> list[Path]:
    """Show just these `sources` of the folder `reports`. Return the user's files in their way."""
    intact = _intact_copies(copies)
    blocked = [path.name for path in sources if _is_users(copies / path.name, path, intact)]
    wanted = {path.name: content_of(path) for path in sources if path.name not in blocked}
    # In this order, a kill leaves neither old copies beside new ones, nor any that is unrecorded.
    for name, content in intact.items():
        if wanted.get(name) != content:
            (copies / name).unlink(missing_ok=True)
    _write_manifest(copies, reports, wanted)
    for name, content in wanted.items():
        if content_of(copies / name) != content:
            # Several of these jobs may run at once, beside others that are redoing a report.
            with suppress(FileNotFoundError), _replacing(copies / name) as partial:
                shutil.copyfile(reports / name, partial)
    return [copies / name for name in blocked]


def record_copies(copies: Path) -> None:
    """Record the content of every copy, while its source is still there to vouch for it."""
    if reports := shown_folder(copies):
        _write_manifest(copies, reports, _intact_copies(copies))


def _intact_copies(copies: Path) -> dict[str, str]:
    """Return the digest of each file that is still as it was copied, by its name.

    A manifest of an earlier version has no contents, and jobs that run at once may write over
    each other's. So a file that is the same as its source counts too.
    """
    if not (reports := shown_folder(copies)):
        return {}
    recorded, intact = _read_manifest(copies).get("contents", {}), {}
    for name in {*recorded, *(path.name for path in reports.glob("[!.]*"))}:
        copy = copies / Path(name).name
        content = content_of(copy) if copy.is_file() and not copy.is_symlink() else ""
        if content and content in (recorded.get(name), content_of(reports / name)):
            intact[copy.name] = content
    return intact


def _is_users(copy: Path, source: Path, intact: dict[str, str]) -> bool:
    if copy.name in intact or not os.path.lexists(copy):
        return False
    return not source.exists() or content_of(copy) != content_of(source)


def _read_manifest(copies: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((copies / _MANIFEST).read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}


def _write_manifest(copies: Path, reports: Path, contents: dict[str, str]) -> None:
    copies.mkdir(exist_ok=True)
    with _replacing(copies / _MANIFEST) as partial:
        partial.write_text(json.dumps({"from": str(reports), "contents": contents}))


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name that no other process uses, and that then becomes `path`."""
    partial = path.with_name(f".partial.{os.getpid()}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
