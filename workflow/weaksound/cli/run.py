"""``weaksound run``: Snakemake, with the packaged workflow."""

import os
import sys
from pathlib import Path
from typing import NoReturn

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


def run_workflow(arguments: list[str]) -> NoReturn:
    """Become Snakemake, so that signals and the exit status are its own."""
    snakefile = str(WORKFLOW_ROOT / "Snakefile")
    # Jobs look `python` up on the PATH, and must find this environment's.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    command = [sys.executable, "-m", "snakemake", "-s", snakefile, *expand_names(arguments)]
    os.execve(sys.executable, command, os.environ | {"PATH": path})
