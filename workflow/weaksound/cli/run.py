"""``weaksound run``: Snakemake, with the packaged workflow."""

import hashlib
import os
import sys
from pathlib import Path
from typing import NoReturn

from weaksound.core.errors import InputError
from weaksound.core.text import read_text

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries a copy of the checkout's layout; an editable install is the checkout.
WORKFLOW_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]
_BUNDLED_FOR = {
    "--configfile": "workflow/studies/{}.yaml",
    "--configfiles": "workflow/studies/{}.yaml",
    "--profile": "profiles/{}",
}


def expand_names(arguments: list[str]) -> list[str]:
    """Let ``--configfile demo`` and ``--profile slurm`` mean the packaged ones, unless local."""
    expanded: list[str] = []
    template: str | None = None
    for argument in arguments:
        bundled = WORKFLOW_ROOT / template.format(argument) if template else None
        if argument.startswith("-"):
            template = _BUNDLED_FOR.get(argument)
        elif bundled and bundled.exists() and not Path(argument).exists():
            argument = str(bundled)
        expanded.append(argument)
    return expanded


def with_readable_overlays(arguments: list[str]) -> list[str]:
    """Name a copy of each overlay that is not in UTF-8, which is all that Snakemake reads."""
    readable, is_overlay = [], False
    for argument in arguments:
        option, equals, value = argument.partition("=")
        if argument.startswith("-"):
            is_overlay = option in ("--configfile", "--configfiles")
            if is_overlay and equals:
                argument = f"{option}={_in_utf8(value)}"
        elif is_overlay:
            argument = _in_utf8(argument)
        readable.append(argument)
    return readable


def _in_utf8(name: str) -> str:
    if not (path := Path(name)).is_file():
        return name  # Snakemake says what is wrong
    saved, content = path.read_bytes(), read_text(path).encode()
    _refuse_broken_yaml(path, content)
    if saved.replace(b"\r\n", b"\n") == content:
        return name
    # Jobs on a cluster read it too, so it stays in the working folder.
    copy = Path(".snakemake", "overlays", hashlib.sha256(content).hexdigest()[:12], path.name)
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
    return str(copy)


def _refuse_broken_yaml(path: Path, content: bytes) -> None:
    """Snakemake's own message names neither the file nor the line."""
    import yaml  # late, since every command imports this module

    try:
        is_json = content.lstrip().startswith(b"{")  # which may be indented with tabs
        if not is_json and not isinstance(yaml.compose(content), yaml.MappingNode):
            raise InputError(f"{path}: it holds no settings; write lines of 'key: value'")
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        cause = getattr(error, "problem", error)
        raise InputError(f"{where}: not YAML ({cause}); check its quotes and spaces") from None


def snakemake_command(arguments: list[str]) -> list[str]:
    """Return the command that runs the packaged workflow."""
    # Jobs look `python` up on the PATH, and must find this environment's.
    path = [str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)]
    os.environ["PATH"] = os.pathsep.join(path)
    arguments = with_readable_overlays(expand_names(arguments))
    return [sys.executable, "-m", "snakemake", "-s", str(WORKFLOW_ROOT / "Snakefile"), *arguments]


def run_workflow(arguments: list[str]) -> NoReturn:
    """Become Snakemake, so that signals and the exit status are its own."""
    try:
        command = snakemake_command(arguments)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    os.execv(sys.executable, command)
