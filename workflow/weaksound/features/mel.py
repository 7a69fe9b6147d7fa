"""Mel magnitudes, equal to librosa's but in float32 and in pieces that fit the cache."""

import warnings

import librosa
import numpy as np
import scipy.fft
from librosa.filters import mel as mel_filters
from numpy.lib.stride_tricks import sliding_window_view

from weaksound.clips import Array
from weaksound.errors import InputError
from weaksound.features.extractor import Extractor

_FRAMES_AT_ONCE = 64


class Mel(Extractor):
    """Centred Hamming frames, a magnitude spectrum, and Slaney's mel filters."""

    units = "mel magnitude (linear, full scale = 1)"

    def __init__(
        self,
        *,
        sample_rate: int,
        bands: int,
        fmin: float,
        fmax: float,
        frame_ms: float,
        hop_ms: float,
    ) -> None:
        self.sample_rate = sample_rate
        self.hop = round(sample_rate * hop_ms / 1000)
        self.frame = round(sample_rate * frame_ms / 1000)
        self.n_fft = self.reach = 2 * scipy.fft.next_fast_len(-(-self.frame // 2), real=True)
        self.frequencies = librosa.mel_frequencies(bands + 2, fmin=fmin, fmax=fmax)[1:-1]

        window = np.hamming(self.frame + 1)[:-1].astype(np.float32)
        self._window = librosa.util.pad_center(window, size=self.n_fft)
        with warnings.catch_warnings(action="ignore"):  # empty filters are refused below
            filters = mel_filters(
                sr=sample_rate, n_fft=self.n_fft, n_mels=bands, fmin=fmin, fmax=fmax
            )
        if not filters.any(axis=1).all():
            raise InputError(
                f"features.bands: {bands} bands are finer than frames of {frame_ms:g} ms resolve; "
                "use fewer bands or a longer features.frame_ms"
            )
        used = np.flatnonzero(filters.any(axis=0))
        self._bins = slice(used[0], used[-1] + 1)
        self._filters = np.ascontiguousarray(filters[:, self._bins].T)

    def __call__(self, waveform: Array) -> Array:
        """Return (1 + samples // hop, bands) magnitudes."""
        frames = sliding_window_view(np.pad(waveform, self.n_fft // 2), self.n_fft)[:: self.hop]
        mel = np.empty((len(frames), len(self.frequencies)), np.float32)
        for start in range(0, len(frames), _FRAMES_AT_ONCE):
            piece = slice(start, start + _FRAMES_AT_ONCE)
            spectrum = scipy.fft.rfft(frames[piece] * self._window)
            np.matmul(np.abs(spectrum)[:, self._bins], self._filters, out=mel[piece])
        return mel
