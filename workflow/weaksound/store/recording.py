"""The one record of a recording, whether of a corpus, of an archive or among the exemplars."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from weaksound.audio.waveforms import Audio
from weaksound.core.clips import Rows
from weaksound.core.grid import Grid
from weaksound.labels.label import id_of


class Recording(NamedTuple):
    """A recording is its samples. All else is a fact about it, or a way to find it quickly."""

    path: str
    """Below its folder."""
    digest: str = ""
    """Of its decoded samples."""
    seconds: float = 0
    sample_rate: int = 0
    notes: tuple[str, ...] = ()
    """What is odd about its file."""
    fault: str = ""
    """Why its file gives no rows."""
    key: str = ""
    """What its rows are stored under."""
    state: Literal["present", "missing", "replaced"] = "present"
    """Whether its file is still there, is gone, or now holds other audio."""
    since: int = 0
    """The edition of its folder's listing at which it came to this path, or went missing."""
    first_path: str = ""
    """Where it lay when the store first met it."""
    stamp: str = ""
    bytes_digest: str = ""
    """This and the `stamp` tell an unchanged file without decoding it."""

    @classmethod
    def parse(cls, fields: dict[str, Any]) -> "Recording":
        """Return the one whose fields have been read from JSON."""
        return cls(**fields)._replace(notes=tuple(fields["notes"]))

    @property
    def id(self) -> str:
        """What answers know it by."""
        return id_of(self.digest or self.bytes_digest)

    @property
    def ids(self) -> set[str]:
        """Its `id`, and the one that it had while only its bytes were known."""
        return {id_of(digest) for digest in (self.digest, self.bytes_digest) if digest}

    @property
    def token(self) -> str:
        """What a browser knows it by, among the answers that it holds."""
        return (self.bytes_digest or self.digest)[:10]


def key_of_samples(digest: str, sample_rate: int) -> str:
    """Return the `key` of a recording."""
    return f"{digest}@{sample_rate}"


@dataclass(frozen=True)
class OpenRecording:
    """A recording with its rows. They can be read only until the next one is asked for."""

    facts: Recording
    audio: Audio
    rows: Mapping[str, Rows]
    """By their source; none if they are not stored."""
    grids: Mapping[str, Grid]

    @property
    def vectors(self) -> Rows:
        """Its rows, where there is one source."""
        (rows,) = self.rows.values()
        return rows

    @property
    def grid(self) -> Grid:
        """When each of those lies."""
        (grid,) = self.grids.values()
        return grid
