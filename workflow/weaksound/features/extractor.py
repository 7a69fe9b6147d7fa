"""What every kind of feature offers, and extraction from a stream of any length."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

from weaksound.core.clips import Array
from weaksound.core.grid import Grid
from weaksound.core.pieces import in_pieces

_PIECE_SAMPLES = 1 << 21


class Extractor(ABC):
    """Turns a mono waveform into features, one row per `hop` samples."""

    sample_rate: int
    hop: int
    reach: int
    """How many samples beyond its own a row depends on."""
    frequencies: Array
    """The centre of each column in Hz, or NaN where it has none."""
    units = ""
    fingerprint = ""
    """A digest of any weights that it reads by itself. A model refuses to run with others."""

    @property
    def grid(self) -> Grid:
        """When each row lies."""
        return Grid.of_step(self.hop / self.sample_rate)

    @abstractmethod
    def __call__(self, waveform: Array) -> Array:
        """Return float32 features of shape (time, bands), with at least one row."""

    def stream(self, blocks: Iterable[Array]) -> Iterator[Array]:
        """Yield the features of the joined `blocks`, holding only a minute of audio at a time."""
        return in_pieces(self, blocks, size=_PIECE_SAMPLES, reach=self.reach, stride=self.hop)
