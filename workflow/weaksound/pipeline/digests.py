"""Digests of the code that a job runs, so that an edit reruns just the jobs it can affect."""

import ast
import hashlib
from functools import cache
from pathlib import Path

_LIBRARY_PARENT = Path(__file__).resolve().parents[2]
# These only hold values, and the values that a job reads are among its parameters already.
_VALUES_ONLY = ("weaksound.settings", "weaksound.models.settings", "weaksound.models.registry")


@cache
def code_digest(script: Path, *plugins: str) -> str:
    """Digest a script, the ``module:name`` plugins it loads, and all the library they import."""
    pending = [script, *(_file_of(plugin.partition(":")[0]) for plugin in plugins)]
    sources: dict[Path, str] = {}
    while pending:
        if (path := pending.pop()) not in sources and path.is_file():
            sources[path], imports = _parse(path)
            pending += [_file_of(name) for name in imports if not name.startswith(_VALUES_ONLY)]
    return hashlib.sha256("\0".join(sorted(sources.values())).encode()).hexdigest()[:16]


def _file_of(module: str) -> Path:
    return _LIBRARY_PARENT.joinpath(*module.split(".")).with_suffix(".py")


@cache
def _parse(path: Path) -> tuple[str, list[str]]:
    """Return a file's text, and the names in weaksound that it imports."""
    text, names = path.read_text(encoding="utf-8"), []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return text, [name for name in names if name.startswith("weaksound.")]
