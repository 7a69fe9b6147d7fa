"""What a decoder gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from weaksound.core.clips import Array


class BadRecordingError(Exception):
    """A file cannot serve as a recording. The message is the cause."""


@dataclass
class Decoded:
    """An open recording."""

    sample_rate: int
    blocks: Iterator[Array]
    """Float32 samples, as (time, channels)."""
    stated_seconds: float | None = None
    """The length that its header gives, where that is more than a guess."""
    least_seconds: float = 0
    """What counts against a limit before any of it is decoded."""
    notes: list[str] = field(default_factory=list)
    """What is odd about it; whole once `blocks` is used up."""
    stretch: Callable[[int, int], Array | None] = lambda start, end: None
    """Seeks to the block from one sample to another. If that would not be exact it returns None,
    and `blocks` can still be read."""
