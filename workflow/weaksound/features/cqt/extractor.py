"""Constant-Q magnitudes, pooled over slices of equal duration."""

import math
import warnings

import librosa
import numpy as np

from weaksound.core.clips import Array
from weaksound.core.errors import InputError
from weaksound.features.extractor import Extractor

_FRAME_SECONDS = 0.012


class ConstantQ(Extractor):
    """librosa's constant-Q transform, with one row per slice.

    A row holds each bin's mean over the slice and then, with ``mean_and_spread``, its standard
    deviation, which tells a crackle from a hiss of the same spectrum.
    """

    def __init__(
        self,
        *,
        sample_rate: int,
        fmin: float,
        fmax: float,
        bins_per_octave: int,
        slice_ms: float,
        pooling: str,
    ) -> None:
        self.sample_rate = sample_rate
        # The last filter has a width, which must fit below the Nyquist frequency too.
        bins = math.floor(bins_per_octave * math.log2(fmax / fmin)) - 1
        if bins < 2:
            raise InputError(f"cqt.fmin: {fmin:g} Hz leaves no room below features.fmax; lower it")
        self._bins, self._bins_per_octave = bins, bins_per_octave
        self._spread = pooling == "mean_and_spread"
        centres = fmin * 2 ** (np.arange(bins) / bins_per_octave)
        self.frequencies = np.tile(centres, 1 + self._spread)
        self.units = f"constant-Q magnitude (linear, full scale = 1), {pooling} over a slice"
        # librosa halves the rate for each octave only while the hop stays even.
        self._frame_hop: int = 2 ** round(math.log2(sample_rate * _FRAME_SECONDS))
        self._slice_frames = max(1, round(slice_ms / 1000 * sample_rate / self._frame_hop))
        self.hop = self._frame_hop * self._slice_frames
        self.reach = math.ceil(2 * bins_per_octave * sample_rate / fmin)

    def __call__(self, waveform: Array) -> Array:
        """Return a row per slice. The last slice may be shorter than the others."""
        frames = 1 + len(waveform) // self._frame_hop
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # short clips
            transform = librosa.cqt(
                np.pad(waveform, (0, self.reach // 2)),
                sr=self.sample_rate,
                hop_length=self._frame_hop,
                fmin=self.frequencies[0],
                n_bins=self._bins,
                bins_per_octave=self._bins_per_octave,
            )
        slices = np.split(
            np.abs(transform[:, :frames].T, dtype=np.float64),
            range(self._slice_frames, frames, self._slice_frames),
        )
        statistics = (np.mean, np.std)[: 1 + self._spread]
        rows = [np.concatenate([pool(part, axis=0) for pool in statistics]) for part in slices]
        return np.array(rows, dtype=np.float32)
