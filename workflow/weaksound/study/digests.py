"""Digests of the logic behind a job, so that an edit reruns just the jobs that it can affect.

A job's logic is all the code that its function imports, directly or not, with the classes that it
finds by name. Only the modules that are declared plumbing here are left out.
"""

import ast
import hashlib
import importlib.util
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple

# These move bytes and messages about. tests/jobs/test_plumbing.py holds their outputs fixed.
_CARRIERS = (
    "audio.discover",
    "core.contents",
    "core.devices",
    "core.errors",
    "core.leeway",
    "core.logs",
    "core.plugins",
    "core.registry",
    "core.storage",
    "core.tables",
    "corpus.archives",
    "corpus.download",
    "corpus.fetch",
    "corpus.files",
    "features.precision",
    "labels.ledger",
    "plugin",
    "store.shard",
    "study.job",
)
# These check settings, and the values that a job reads are in its signature already. So what they
# import is not followed either.
_SETTINGS = (
    "core.section",
    "corpus.settings",
    "features.registry",
    "features.*.spec",
    "labels.named_columns",
    "models.registry",
    "models.*.spec",
    "paper.mixing.settings",
)
PLUMBING = (*_CARRIERS, *_SETTINGS)
"""Modules of this library whose edits redo nothing."""
_LIBRARY_PARENT = Path(__file__).resolve().parents[2]


class _Module(NamedTuple):
    name: str
    file: Path


def logic_digest(*codes: str | type | None) -> str:
    """Digest the logic in and behind each class or ``module:name``."""
    names = (c.partition(":")[0] if isinstance(c, str) else c.__module__ for c in codes if c)
    return _digest(*names)


def plugin_digest(*codes: str | type) -> str:
    """Digest just the part of that logic which lies outside this library; "" if none does."""
    names = (c.partition(":")[0] if isinstance(c, str) else c.__module__ for c in codes)
    return _digest(*names, unfollowed=("*",))


@cache
def reaches(function: str, module: str) -> bool:
    """Whether the logic behind ``module:name`` takes in one of this library's modules."""
    texts = _texts((function.partition(":")[0],), _SETTINGS)
    return any(found.name == f"weaksound.{module}" for found in texts)


def _texts(names: tuple[str, ...], unfollowed: tuple[str, ...]) -> dict[_Module, str]:
    pending, texts = [_find(name) for name in names], dict[_Module, str]()
    while pending:
        if (module := pending.pop()) not in texts and not _is_among(module.name, unfollowed):
            texts[module], imported = _parse(module)
            pending += imported
    return texts


@cache
def _digest(*names: str, unfollowed: tuple[str, ...] = _SETTINGS) -> str:
    texts = _texts(names, unfollowed)
    logic = sorted(text for module, text in texts.items() if text and _is_logic(module.name))
    return hashlib.sha256("\0".join(logic).encode()).hexdigest()[:16] if logic else ""


def _is_logic(name: str) -> bool:
    return not _is_among(name, PLUMBING)


@cache
def _is_among(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, f"weaksound.{pattern}") for pattern in patterns)


def _find(name: str) -> _Module:
    spec = importlib.util.find_spec(name)
    assert spec is not None
    assert spec.origin is not None
    return _Module(name, Path(spec.origin))


@cache
def _parse(module: _Module) -> tuple[str, list[_Module]]:
    """Return the code with no comments, docstrings, layout or annotations; and its own imports."""
    tree, imports, found = ast.parse(module.file.read_bytes()), [], []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                names = _imported(module, node, alias)
                followed = [other for name in names if (other := _followed_module(name, module))]
                found += followed
                # The library's modules may move, and imports may be sorted, without any effect.
                if names[0].partition(".")[0] != "weaksound":
                    imports.append(f"{names[-1]} as {alias.asname}")
                elif any(_is_logic(other.name) for other in followed[-1:]):
                    imports.append(f"{alias.name} as {alias.asname}")
    return "\n".join([*sorted(set(imports)), ast.unparse(_Essence().generic_visit(tree))]), found


def _imported(module: _Module, node: ast.Import | ast.ImportFrom, alias: ast.alias) -> list[str]:
    """Return the dotted names that one imported name may stand for."""
    if isinstance(node, ast.Import):
        return [alias.name]
    parts = module.name.split(".") + ["__init__"] * (module.file.stem == "__init__")
    source = ".".join(filter(None, [*parts[: -node.level], node.module]))
    return [source, f"{source}.{alias.name}"]


def _followed_module(name: str, importer: _Module) -> _Module | None:
    """Find a module of this library, of the importer's package, or in a file beside a plug-in."""
    top = (parts := name.split("."))[0]
    depth = importer.name.count(".") + (importer.file.stem == "__init__")
    root = _LIBRARY_PARENT if top == "weaksound" else importer.file.parents[depth]
    is_installed = root.name in ("site-packages", "dist-packages")
    if is_installed and top not in ("weaksound", importer.name.split(".")[0]):
        return None
    if name == "weaksound":  # it only offers `load_model`, which leads to much that no job runs
        return None
    path = root.joinpath(*parts)
    files = [path.with_suffix(".py"), path / "__init__.py"]
    return next((_Module(name, file) for file in files if file.is_file()), None)


class _Essence(ast.NodeTransformer):
    """Drops what cannot change a result."""

    def visit(self, node: ast.AST) -> ast.AST | None:
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_text or isinstance(node, ast.Import | ast.ImportFrom):
            return None
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.Constant):
            node.kind = None
        return self.generic_visit(node)
