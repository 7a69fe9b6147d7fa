"""Constant-Q magnitudes, averaged over slices of equal duration."""

import math
import warnings

import librosa
import numpy as np

from weaksound.clips import Array
from weaksound.errors import InputError
from weaksound.features.extractor import Extractor

_FRAME_SECONDS = 0.012


class ConstantQ(Extractor):
    """librosa's constant-Q transform, with one row per slice."""

    units = "constant-Q magnitude (linear, full scale = 1), mean over a slice"

    def __init__(
        self, *, sample_rate: int, fmin: float, fmax: float, bins_per_octave: int, slice_ms: float
    ) -> None:
        self.sample_rate = sample_rate
        # The last filter has a width, which must fit below the Nyquist frequency too.
        bins = math.floor(bins_per_octave * math.log2(fmax / fmin)) - 1
        if bins < 2:
            raise InputError(f"cqt.fmin: {fmin:g} Hz leaves no room below features.fmax; lower it")
        self.frequencies = fmin * 2 ** (np.arange(bins) / bins_per_octave)
        self._bins_per_octave = bins_per_octave
        # librosa halves the rate for each octave only while the hop stays even.
        self._frame_hop: int = 2 ** round(math.log2(sample_rate * _FRAME_SECONDS))
        self._slice_frames = max(1, round(slice_ms / 1000 * sample_rate / self._frame_hop))
        self.hop = self._frame_hop * self._slice_frames
        self.reach = math.ceil(2 * bins_per_octave * sample_rate / fmin)

    def __call__(self, waveform: Array) -> Array:
        """Return (slices, bins) magnitudes. The last slice may be shorter than the others."""
        frames = 1 + len(waveform) // self._frame_hop
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # short clips
            transform = librosa.cqt(
                np.pad(waveform, (0, self.reach // 2)),
                sr=self.sample_rate,
                hop_length=self._frame_hop,
                fmin=self.frequencies[0],
                n_bins=len(self.frequencies),
                bins_per_octave=self._bins_per_octave,
            )
        starts = np.arange(0, frames, self._slice_frames)
        sums = np.add.reduceat(np.abs(transform[:, :frames].T), starts)
        return np.asarray(sums / np.diff(starts, append=frames)[:, None], dtype=np.float32)
