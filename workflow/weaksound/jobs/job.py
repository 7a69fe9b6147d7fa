"""A job as plain data, and the recipe that it leaves behind to show what made its outputs."""

import hashlib
import json
import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any, TypeAlias

from pydantic_core import to_jsonable_python

from weaksound.core.plugins import load_plugins
from weaksound.core.storage import write_text

Leeway: TypeAlias = dict[str, tuple[float, float]]
"""For each limit, from what value and up to what value a job would have done the same."""

REVISION = 1
"""Raise it when a change to the plumbing changes results; tests/jobs/test_plumbing.py tells."""


@dataclass(frozen=True)
class Job:
    """A call of `function`, with the keywords of `arguments`, `outputs`, `limits` and `options`.

    It is given nothing else, so it cannot read a setting that its recipe misses.
    """

    function: str
    """``module:name``, so that planning imports none of a job's libraries."""
    folder: Path
    """The study's folder, or the download's."""
    arguments: dict[str, Any]
    """Every `Path` in these, however deep, is an input that another job makes."""
    outputs: dict[str, Any]
    logic: str = ""
    """A digest of the code that decides its results."""
    watched: dict[str, Any] = field(default_factory=dict)
    """The state of the user's own files that it reads."""
    limits: dict[str, float] = field(default_factory=dict)
    """The function returns its `Leeway` in these."""
    options: dict[str, Any] = field(default_factory=dict)
    """What changes no result."""
    plugins: tuple[str, ...] = ()
    trusts_outputs: bool = False
    """Whether outputs that have no recipe count as current."""

    @property
    def inputs(self) -> list[Path]:
        """The files that it reads."""
        return list(dict.fromkeys(_paths_in(self.arguments)))

    @property
    def products(self) -> list[Path]:
        """The files that it writes."""
        return list(_paths_in(self.outputs))

    @property
    def record(self) -> Path:
        """Where the recipe of its outputs is kept."""
        return self.folder / "recipes" / f"{self.products[0].relative_to(self.folder)}.json"

    @property
    def recipe(self) -> dict[str, Any]:
        """All that its outputs depend on, besides the contents of its inputs."""
        parts = {"arguments": self.arguments, "watched": self.watched}
        return {"revision": REVISION, "logic": self.logic, **to_jsonable_python(parts)}

    def is_current(self) -> bool:
        """Whether this same recipe is the last that was finished."""
        try:
            record = json.loads(self.record.read_bytes())
        except FileNotFoundError:
            return self.trusts_outputs
        # As text, because the order of keys can be that of a table's rows.
        return json.dumps(record["recipe"]) == json.dumps(self.recipe) and all(
            low <= self.limits[name] < high for name, (low, high) in record["leeway"].items()
        )

    def execute(self, **options: Any) -> None:
        """Do the work. Until it is whole, no recipe vouches for the outputs."""
        self.record.unlink(missing_ok=True)
        load_plugins(self.plugins)
        keywords = self.arguments | self.outputs | self.limits | self.options | options
        leeway = pkgutil.resolve_name(self.function)(**keywords) or {}
        write_text(self.record, json.dumps({"recipe": self.recipe, "leeway": leeway}, indent=1))


def digest_of(value: object) -> str:
    """Return a short stand-in for a value that is too long to keep in a recipe."""
    return hashlib.sha256(json.dumps(to_jsonable_python(value)).encode()).hexdigest()[:16]


def _paths_in(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, dict):
        yield from _paths_in(list(value.values()))
    elif is_dataclass(value):
        yield from _paths_in([getattr(value, own.name) for own in fields(value)])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _paths_in(item)
