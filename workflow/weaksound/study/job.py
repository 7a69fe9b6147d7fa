"""A job as plain data, and the record that it leaves behind to show what made its outputs."""

import json
import pkgutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from weaksound.audio.chosen_channel import Channel, hearing
from weaksound.core.contents import content_of, digest_of, stamp_of
from weaksound.core.errors import InputError, some_of
from weaksound.core.plugins import load_plugins
from weaksound.core.storage import write_text
from weaksound.features.precision import precision_of

REVISION = 1
"""Raise it when a change to the plumbing changes results; tests/jobs/test_plumbing.py tells."""


@dataclass(frozen=True)
class Job:
    """A call of `function`, with the keywords of `arguments`, `outputs`, `limits` and `options`.

    It is given nothing else, so it cannot read a setting that its signature misses.
    """

    function: str
    """``module:name``, so that planning imports none of a job's libraries."""
    arguments: dict[str, Any]
    """Every `Path` in these, however deep, is an input that another job makes."""
    code: Sequence[str | type | None] = ()
    """The classes that it finds by name, such as a model's, and does not import."""
    sources: Sequence[str] = ()
    """The user's own files that it reads. They count by their bytes."""
    watched: dict[str, Any] = field(default_factory=dict)
    """Whatever else its results depend on, such as what a table says."""
    stamps: dict[str, str] = field(default_factory=dict)
    """The stamp that each file behind `watched` had when planning read it."""
    limits: dict[str, float] = field(default_factory=dict)
    """The function returns its `Leeway` in these."""
    options: dict[str, Any] = field(default_factory=dict)
    """Keywords that the signature leaves out: they change no result, or `watched` has them."""
    after: Sequence[Path] = ()
    """Files that must be made first, but whose changes are no reason to run again."""
    along_with: Sequence[Path] = ()
    """Inputs that it does not read. Whoever asks for its outputs expects these to be current."""
    kept: Sequence[Path] = ()
    """Files that it brings up to date. Snakemake is not told, since it would delete them first."""
    still_holds: Callable[[], bool] | None = None
    """A last check of outputs that seem current, for what is too slow to put in every signature."""
    trusts_outputs: bool = False
    """Whether outputs that have no record count as current."""

    # Its step fills in the rest.
    rule: str = ""
    outputs: dict[str, Any] = field(default_factory=dict)
    folder: Path = Path()
    """The study's folder, or the download's."""
    logic: str = ""
    """A digest of the code that decides its results."""
    plugins: tuple[str, ...] = ()
    channel: Channel = None
    """The user's choice, if it decodes audio."""

    @property
    def inputs(self) -> list[Path]:
        """The files of other jobs that it depends on."""
        return list(dict.fromkeys([*paths_in(self.arguments), *self.along_with]))

    @property
    def products(self) -> list[Path]:
        """The files that it writes."""
        return list(paths_in(self.outputs))

    @property
    def record(self) -> Path:
        """Where it says what made its outputs."""
        return self._record_of(self.products[0])

    @property
    def signature(self) -> dict[str, Any]:
        """All that its outputs depend on, besides the contents of its inputs and sources."""
        parts: dict[str, Any] = {"arguments": self.arguments, "watched": self.watched}
        parts |= {"channel": self.channel} if self.channel else {}
        return {"revision": REVISION, "logic": self.logic, **to_jsonable_python(parts)}

    def is_current(self) -> bool:
        """Whether the outputs are as it left them, and it would make the same ones again."""
        if "signature" not in (record := _read_record(self.record)):
            return self.trusts_outputs
        # As text, because the order of keys can be that of a table's rows.
        if json.dumps(record["signature"]) != json.dumps(self.signature):
            return False
        leeway = record["leeway"].items()
        return (
            all(low <= self.limits[name] < high for name, (low, high) in leeway)
            and record["sources"] == self._digest_sources()
            and (all(path.exists() for path in self.kept) or not self.products[0].exists())
            and all(self._holds(Path(path), was) for path, was in record["inputs"].items())
            and all(self._holds(Path(path), was) for path, was in record["outputs"].items())
            and (self.still_holds is None or self.still_holds())
        )

    def execute(self, **options: Any) -> None:
        """Do the work. Until it is whole, no record vouches for the outputs."""
        self.record.unlink(missing_ok=True)
        load_plugins(self.plugins)
        before = {path: stamp_of(path) for path in self.sources}
        read = {"inputs": _contents(self.inputs), "sources": self._digest_sources()}
        keywords = self.arguments | self.outputs | self.limits | self.options | options
        with precision_of(self.folder), hearing(self.channel):
            leeway = pkgutil.resolve_name(self.function)(**keywords) or {}
        if changed := _changed_files(before):
            raise InputError(f"These files changed while being read. Run again.{some_of(changed)}")
        # Otherwise it may have seen newer files than its signature describes, and must run again.
        if not _changed_files(self.stamps):
            # A folder of downloaded audio is left out: the user may mend a bad file in it.
            written = _contents([path for path in (*self.products, *self.kept) if path.is_file()])
            record = {"signature": self.signature, "leeway": leeway, **read, "outputs": written}
            write_text(self.record, json.dumps(record, indent=1))

    def _digest_sources(self) -> str | None:
        if not self.sources:
            return None
        return digest_of([(ascii(path), content_of(path)) for path in self.sources])

    def _holds(self, path: Path, content: str) -> bool:
        """Whether a file has this content; or last had it, if it was deleted to make room."""
        if path.exists():
            return content_of(path) == content
        if not path.is_relative_to(self.folder):
            return True
        last_written: dict[str, str] = _read_record(self._record_of(path)).get("outputs", {})
        return last_written.get(str(path), content) == content

    def _record_of(self, product: Path) -> Path:
        return self.folder / "recipes" / f"{product.relative_to(self.folder)}.json"


def _read_record(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}


def _contents(paths: list[Path]) -> dict[str, str]:
    return {str(path): content_of(path) for path in paths}


def _changed_files(stamps: dict[str, str]) -> list[str]:
    return [path for path, stamp in stamps.items() if stamp_of(path) != stamp]


def paths_in(value: object) -> Iterator[Path]:
    """Yield every `Path` in a value, however deep."""
    if isinstance(value, Path):
        yield value
    elif isinstance(value, dict):
        yield from paths_in(list(value.values()))
    elif is_dataclass(value):
        yield from paths_in([getattr(value, attribute.name) for attribute in fields(value)])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from paths_in(item)
