"""What a decoder gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from weaksound.core.clips import Array


class BadRecordingError(Exception):
    """A file cannot serve as a recording. The message is the cause."""


class StoredClock(NamedTuple):
    """How the times of a file's samples, played as they are stored, differ from the true ones."""

    expansion: float = 1
    """How many times slower it plays."""
    skips: tuple[tuple[float, float], ...] = ()
    """The true start and end of each stretch that it does not hold, in order."""

    @property
    def is_true(self) -> bool:
        """Whether they do not differ."""
        return self.expansion == 1 and not self.skips

    def true_time(self, stored_seconds: float) -> float:
        """Return when the sound at some seconds into the stored samples was recorded."""
        seconds = stored_seconds / self.expansion
        for start, end in self.skips:
            if start < seconds:
                seconds += end - start
        return seconds


@dataclass
class Decoded:
    """An open recording, on its true clock."""

    path: Path
    sample_rate: int
    blocks: Iterator[Array]
    """Float32 samples, as (time, channels)."""
    stated_seconds: float | None = None
    """The length that its header gives, where that is more than a guess."""
    least_seconds: float = 0
    """What counts against a limit before any of it is decoded."""
    notes: list[str] = field(default_factory=list)
    """What is odd about it. This and the `stored_clock` are whole once `blocks` is used up."""
    stretch: Callable[[int, int], Array | None] = lambda start, end: None
    """Seeks to the block from one sample to another. If that would not be exact it returns None,
    and `blocks` can still be read."""
    stored_clock: StoredClock = field(default_factory=StoredClock)
    opens_as_triggered: bool = False
    is_gated: bool | None = None
    """Whether its zeros are where the recorder listened and kept nothing. None if nothing says."""
