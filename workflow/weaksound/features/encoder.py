"""What an encoder offers, and the framing that turns any of them into a kind of feature."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from weaksound.core.clips import Array
from weaksound.core.errors import InputError
from weaksound.core.grid import Grid
from weaksound.core.pieces import in_pieces
from weaksound.features.extractor import Extractor

_BATCH_WINDOWS = 8
_MARGINS_PER_PIECE = 16
"""The windows in a piece's margins are embedded twice, so it is this many times as long."""


class Encoder(ABC):
    """A frozen network that embeds windows of audio. It neither resamples nor cuts them itself."""

    sample_rate: int
    window: int
    """The samples that it hears at once."""
    hop: int
    """The samples from one window to the next."""
    rows_per_window = 1
    """Above 1, it tells equal shares of a window apart. Its `hop` then equals its `window`, and a
    recording's last window is shorter by the rows that are left out."""
    fingerprint = ""
    """A digest of any weights that it reads by itself. A model refuses to run with others."""

    @abstractmethod
    def embed(self, windows: Array) -> Array:
        """Map (batch, samples) float32 audio to (batch × rows per window, width) embeddings."""


class FramedEncoder(Extractor):
    """An encoder's embeddings of a recording at any sample rate.

    Row ``i`` stands for the ``i``-th hop of the recording, and its window is centred on that.
    Windows that would overhang either end move inwards, and a recording that is shorter than one
    window is repeated to fill it. A window of digital silence has zeros, which score nothing.
    """

    units = "embedding"

    def __init__(
        self,
        encoder: Encoder,
        sample_rate: int,
        *,
        hop: int | None = None,
        embeds_silence: bool = False,
    ) -> None:
        """Give `hop` to match other rows at `sample_rate`; the audio is stretched to fit."""
        self.encoder, self.sample_rate, self._embeds_silence = encoder, sample_rate, embeds_silence
        self.fingerprint = encoder.fingerprint
        self._encoder_hop = encoder.hop // encoder.rows_per_window
        self.hop = hop or round(self._encoder_hop * sample_rate / encoder.sample_rate)
        self._window_hops = encoder.window / self._encoder_hop
        self._tiles = encoder.rows_per_window > 1
        self.reach = 0 if self._tiles else math.ceil(self._window_hops) * self.hop
        self.frequencies = np.full(self._width(), np.nan)

    @property
    def grid(self) -> Grid:
        """When each row lies."""
        step = self.hop / self.sample_rate
        return Grid.centred(step, step if self._tiles else self._window_hops * step)

    def __call__(self, waveform: Array) -> Array:
        """Return a row for each hop that has begun."""
        count = max(1, math.ceil(len(waveform) / self.hop))
        # By hops and not by rates: a hop is a whole number of samples at both, so no time drifts.
        samples = soxr.resample(waveform, self.hop, self._encoder_hop)
        samples = samples if len(samples) else np.zeros(1, np.float32)
        if self._tiles:
            return np.concatenate([self._embed(batch) for batch in self._tiled(samples, count)])
        return self._centred_rows(samples, count)

    def stream(self, blocks: Iterable[Array]) -> Iterator[Array]:
        """Yield the rows. Audio is cut at fixed places, however it was decoded."""
        batch = _BATCH_WINDOWS * self.encoder.rows_per_window * self.hop
        size = max(batch, _MARGINS_PER_PIECE * self.reach)
        return in_pieces(self, blocks, size=size, reach=self.reach, stride=self.hop)

    def _centred_rows(self, samples: Array, count: int) -> Array:
        """Embed a window around each of `count` hops."""
        window, hop = self.encoder.window, self.encoder.hop
        samples = np.pad(samples, (0, max(0, window - len(samples))), "wrap")
        starts = (np.arange(count) * hop - (window - hop) // 2).clip(0, len(samples) - window)
        # Near the ends, several rows share one window.
        starts, window_of_row = np.unique(starts, return_inverse=True)
        batches = np.split(starts, range(_BATCH_WINDOWS, len(starts), _BATCH_WINDOWS))
        windows = sliding_window_view(samples, window)
        return np.concatenate([self._embed(windows[batch]) for batch in batches])[window_of_row]

    def _tiled(self, samples: Array, count: int) -> Iterator[Array]:
        """Yield batches of windows that follow one another, and hold `count` rows in all."""
        window = self.encoder.window
        samples = np.pad(samples, (0, count * self._encoder_hop - len(samples)), "reflect")
        whole, rest = np.split(samples, [len(samples) // window * window])
        for first in range(0, len(whole), _BATCH_WINDOWS * window):
            yield whole[first : first + _BATCH_WINDOWS * window].reshape(-1, window)
        if len(rest):
            yield rest[None]

    def _embed(self, windows: Array) -> Array:
        rows = np.array(self.encoder.embed(windows), np.float32)
        if not self._embeds_silence:
            rows[~windows.any(axis=1).repeat(len(rows) // len(windows))] = 0
        return rows

    def _width(self) -> int:
        """Try the encoder, so that a wrong output is named before any audio is read."""
        shape = np.shape(self.encoder.embed(np.zeros((2, self.encoder.window), np.float32)))
        if len(shape) != 2 or shape[0] != 2 * self.encoder.rows_per_window:
            raise InputError(
                f"{type(self.encoder).__name__}.embed: two windows should give the shape "
                f"({2 * self.encoder.rows_per_window}, width), not {shape}"
            )
        return int(shape[1])
