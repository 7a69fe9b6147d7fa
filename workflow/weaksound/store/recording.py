"""The one record of a recording, whether of a corpus, of an archive or among the exemplars."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from weaksound.audio.chosen_channel import chosen_channel
from weaksound.audio.decoded import StoredClock
from weaksound.audio.health import Unusable
from weaksound.audio.waveforms import Audio
from weaksound.core.clips import Rows
from weaksound.core.grid import Grid
from weaksound.labels.label import id_of

_READING = 1
"""Raise it when the same file gives other samples or facts. Each is then decoded once more."""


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
    unusable: tuple[Unusable, ...] = ()
    """The stretches that do not count as recorded."""
    is_blank: bool = False
    """Whether all its samples are zeros. Other recordings have those too, and are no copies."""
    reading: str = ""
    """How it was decoded; empty if by a release that did not say."""
    old_clock: StoredClock | None = None
    """That on which such a release asked about it, if it was not the true one."""

    @classmethod
    def parse(cls, fields: dict[str, Any]) -> "Recording":
        """Return the one whose fields have been read from JSON."""
        read = cls(**fields)
        clock = read.old_clock
        return read._replace(
            notes=tuple(read.notes),
            unusable=tuple(map(Unusable._make, read.unusable)),
            old_clock=clock and StoredClock(clock[0], tuple((a, b) for a, b in clock[1])),
        )

    @property
    def id(self) -> str:
        """What answers know it by."""
        return self.bytes_id if self.is_blank or not self.digest else id_of(self.digest)

    @property
    def bytes_id(self) -> str:
        """The `id` that it had while only its bytes were known."""
        return id_of(self.bytes_digest)

    @property
    def ids(self) -> set[str]:
        """Both of those, and that of what is heard, if the channel has been changed since."""
        of_samples = () if self.is_blank else (self.digest, self.key)
        return {id_of(digest) for digest in (*of_samples, self.bytes_digest) if digest}


def todays_reading() -> str:
    """Return the `reading` of a recording that is decoded now."""
    return f"{_READING}-{chosen_channel() or 'auto'}"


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
