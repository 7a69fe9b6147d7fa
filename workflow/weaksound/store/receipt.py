"""What a job says of the shards that it has stored. Planning imports this, so it stays light."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Receipt(NamedTuple):
    """It changes when the recordings or their rows do, and not when files are only touched."""

    shards: list[str]
    """Their files."""
    contents: str
    unread: list[str]
    """The audio files that the disk did not give."""

    @classmethod
    def read(cls, path: Path) -> "Receipt":
        """Read a job's."""
        return cls(**json.loads(path.read_bytes()))


def has_nothing_to_retry(path: Path) -> bool:
    """Whether none of a receipt's unread files can be read now."""
    return not path.exists() or not any(map(_can_be_read, Receipt.read(path).unread))


def _can_be_read(path: str) -> bool:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            file.read(1)
            return True
    return False
