"""The moments that a search has learned from, which the next page shows or avoids."""

import json
from pathlib import Path
from typing import NamedTuple

from weaksound.core.storage import write_text


class Known(NamedTuple):
    """A verdict, or the sound in an exemplar."""

    label: str
    present: bool
    onset: float
    offset: float
    """It equals the onset, unless a listener gave the sound's edges."""
    file: str
    seconds: float
    """The length of that file."""
    digest: str


def write_known(path: Path, known: list[Known]) -> None:
    """Write them as JSON."""
    write_text(path, json.dumps(known))


def read_known(path: Path) -> list[Known]:
    """Undo `write_known`."""
    return [Known(*fields) for fields in json.loads(path.read_bytes())]
