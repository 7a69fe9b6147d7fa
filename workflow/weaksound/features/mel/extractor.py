"""Mel magnitudes, equal to librosa's but in float32 and in pieces that fit the cache."""

import math

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from weaksound.core.clips import Array
from weaksound.core.errors import InputError
from weaksound.features.extractor import Extractor

_FRAMES_AT_ONCE = 192
# Slaney's scale is linear up to a knee, and logarithmic above. It is spelt out here because
# importing librosa for it takes longer than most jobs do.
_HERTZ_PER_MEL, _KNEE_HERTZ, _LOG_STEP = 200 / 3, 1000, np.log(6.4) / 27
_KNEE_MEL = _KNEE_HERTZ / _HERTZ_PER_MEL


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
        bands_at_once: int = 16,
    ) -> None:
        """Filter a few bands at once, over just the bins that they cover, which is quicker."""
        self.sample_rate = sample_rate
        self.hop = round(sample_rate * hop_ms / 1000)
        self.frame = round(sample_rate * frame_ms / 1000)
        self.n_fft = self.reach = 2 * scipy.fft.next_fast_len(math.ceil(self.frame / 2), real=True)
        filters, self.frequencies = mel_filters(bands, fmin, fmax, self.n_fft, sample_rate)

        spare = self.n_fft - self.frame
        window = np.hamming(self.frame + 1)[:-1].astype(np.float32)
        self._window = np.pad(window, (spare // 2, spare - spare // 2))
        if not filters.any(axis=1).all():
            raise InputError(
                f"features.bands: {bands} bands are finer than frames of {frame_ms:g} ms resolve; "
                "use fewer bands or a longer features.frame_ms"
            )
        self._groups = []
        for first in range(0, bands, bands_at_once):
            group = slice(first, first + bands_at_once)
            used = np.flatnonzero(filters[group].any(axis=0))
            bins = slice(used[0], used[-1] + 1)
            self._groups.append((group, bins, np.ascontiguousarray(filters[group, bins].T)))

    def __call__(self, waveform: Array) -> Array:
        """Return (1 + samples // hop, bands) magnitudes."""
        frames = sliding_window_view(np.pad(waveform, self.n_fft // 2), self.n_fft)[:: self.hop]
        mel = np.empty((len(frames), len(self.frequencies)), np.float32)
        for start in range(0, len(frames), _FRAMES_AT_ONCE):
            piece = slice(start, start + _FRAMES_AT_ONCE)
            spectrum = np.abs(scipy.fft.rfft(frames[piece] * self._window))
            for bands, bins, filters in self._groups:
                np.matmul(spectrum[:, bins], filters, out=mel[piece, bands])
        return mel


def mel_filters(
    bands: int, fmin: float, fmax: float, n_fft: int, sample_rate: int
) -> tuple[Array, Array]:
    """Return (bands, bins) filters, and their centres in Hz."""
    corners = _hertz(np.linspace(_mel(fmin), _mel(fmax), bands + 2))
    return _triangles(corners, np.fft.rfftfreq(n_fft, 1 / sample_rate)), corners[1:-1]


def _mel(hertz: float) -> float:
    if hertz < _KNEE_HERTZ:
        return hertz / _HERTZ_PER_MEL
    return float(_KNEE_MEL + np.log(hertz / _KNEE_HERTZ) / _LOG_STEP)


def _hertz(mels: Array) -> Array:
    above = _KNEE_HERTZ * np.exp(_LOG_STEP * (mels - _KNEE_MEL))
    return np.where(mels < _KNEE_MEL, _HERTZ_PER_MEL * mels, above)


def _triangles(corners: Array, bins: Array) -> Array:
    """Return (bands, bins) filters of unit area, each over three successive corners."""
    low, centre, high = corners[:-2, None], corners[1:-1, None], corners[2:, None]
    heights = np.minimum((bins - low) / (centre - low), (high - bins) / (high - centre)).clip(0)
    return np.asarray(heights.astype(np.float32) * (2 / (high - low)), np.float32)
