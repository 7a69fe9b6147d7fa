"""An archive's files as the plan saw them, kept by branch so that a job reads only its own."""

import json
import time
from pathlib import Path
from typing import NamedTuple, TypeAlias

from weaksound.core.contents import digest_of
from weaksound.core.storage import staged_folder
from weaksound.store.tree import branch_of

Shards: TypeAlias = dict[int, dict[str, str]]
"""For each shard, the stamp of each file, by its path below the archive."""
INDEX = "index.json"


class Branch(NamedTuple):
    """The shards that one job stores."""

    shards: list[int]
    digest: str
    """Of their files' names and stamps."""


class BranchListing(NamedTuple):
    """The files of one branch."""

    edition: int
    """When the archive was listed."""
    shards: Shards


def branches_of(shards: Shards) -> dict[int, Branch]:
    """Return the branches that some shards lie in."""
    return {
        number: Branch(list(part), digest_of(json.dumps(part)))  # a name need not be valid text
        for number, part in _by_branch(shards).items()
    }


def write_listing(folder: Path, shards: Shards) -> None:
    """Write a file for each branch, and an index of them."""
    edition = time.time_ns()
    with staged_folder(folder) as staging:
        for number, part in _by_branch(shards).items():
            (staging / f"{number}.json").write_text(json.dumps([edition, part]))
        (staging / INDEX).write_text(json.dumps(branches_of(shards)))


def read_index(folder: Path) -> dict[int, Branch]:
    """Return the branches of a listing."""
    branches = json.loads((folder / INDEX).read_bytes())
    return {int(number): Branch(*fields) for number, fields in branches.items()}


def read_branch(path: Path) -> BranchListing:
    """Return one branch's files."""
    edition, shards = json.loads(path.read_bytes())
    return BranchListing(edition, {int(shard): files for shard, files in shards.items()})


def _by_branch(shards: Shards) -> dict[int, Shards]:
    parts: dict[int, Shards] = {}
    for shard, files in shards.items():
        parts.setdefault(branch_of(shard), {})[shard] = files
    return parts
