"""Names of things that register themselves, whether built in or from a plug-in."""

import importlib
import pkgutil
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from weaksound.core.errors import InputError
from weaksound.core.section import NAME_PATTERN

_T = TypeVar("_T")


class Registry(Mapping[str, _T]):
    """The built-in entries register in ``<package>/<folder>/spec.py``, on first use."""

    def __init__(self, what: str, package: str) -> None:
        self._what, self._package = what, package

    def register(self, name: str, entry: _T) -> None:
        """Add an entry under a name that is still free."""
        if not re.fullmatch(NAME_PATTERN, name):
            raise InputError(
                f"plugins: name a {self._what} with letters, digits or _, not {name!r}"
            )
        if name in self._entries:
            raise InputError(f"plugins: there is a {self._what} '{name}' already; rename yours")
        self._entries[name] = entry

    def stored(self, name: str, path: Path) -> _T:
        """Return the entry that the model file at `path` asks for."""
        if name not in self:
            raise InputError(
                f"{path}: needs the {self._what} '{name}', which is not built in. A model file "
                "never imports code by itself, so name its plug-in: --plugin FILE, or "
                "load_model(path, plugins=[FILE]). If it has none, upgrade weaksound"
            )
        return self[name]

    @cached_property
    def _entries(self) -> dict[str, _T]:
        entries = self._entries = {}  # set now, because the specs register as they are imported
        (folder,) = importlib.import_module(self._package).__path__
        for spec in sorted(Path(folder).glob("*/spec.py")):
            importlib.import_module(f"{self._package}.{spec.parent.name}.spec")
        return entries

    def __getitem__(self, name: str) -> _T:
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._entries))

    def __len__(self) -> int:
        return len(self._entries)


def resolve(code: str | type) -> Any:
    """Return a class that is given as itself, or as ``module:Class`` to put off its import."""
    return pkgutil.resolve_name(code) if isinstance(code, str) else code
