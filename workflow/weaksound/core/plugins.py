"""Importing plug-ins: those that the user names, and those that installed packages declare."""

import hashlib
import importlib
import importlib.util
import sys
import traceback
from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from weaksound.core.errors import InputError

ENTRY_POINTS = "weaksound.plugins"


def load_plugins(names: Iterable[str | Path]) -> None:
    """Import each ``.py`` file or module, once. It registers what it defines."""
    for name in (*_installed(), *map(str, [names] if isinstance(names, str | Path) else names)):
        try:
            if name.endswith(".py"):
                _import_file(Path(name).expanduser().resolve())
            else:
                importlib.import_module(name)
        except InputError:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f.lineno for f in frames if Path(f.filename).name == Path(name).name]
            where = f"{name}, line {lines[-1]}" if lines else name
            raise InputError(f"plugins: {where}: {type(error).__name__}: {error}") from error


@cache
def _installed() -> list[str]:
    return [point.module for point in entry_points(group=ENTRY_POINTS)]


@cache
def _import_file(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"plugins: there is no file {path}; correct it")
    # Not its own name, which may be that of an installed package or of another plug-in.
    name = f"weaksound_plugin_{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    sys.path.append(str(path.parent))  # so that it can import the files beside it
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
