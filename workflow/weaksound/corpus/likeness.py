"""Whether two recordings are one, whatever their container, gain, sample rate or encoder's delay.

Both measures look at chance detail below 4 kHz, which a copy keeps and another take does not.
"""

from collections.abc import Iterator

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from weaksound.clips import Array

SKETCH_BITS = 1024
_RATE, _SECONDS = 8000, 20
_PERIOD, _FIRST_BIN, _NEIGHBOUR = 2560, 32, 3
_MOST_DELAY = _RATE // 8
_FRAME = 256
_DEPTH = 3e-5
"""Weaker parts of a spectrogram than this share of its peak may be round-off."""


def opening_of(blocks: Iterator[Array], sample_rate: int) -> Array:
    """Take the first seconds from mono `blocks`, at a rate that every copy has."""
    taken, wanted = [], _SECONDS * sample_rate
    for block in blocks:
        taken.append(block[:wanted])
        if (wanted := wanted - len(block)) <= 0:
            break
    opening = soxr.resample(np.concatenate(taken), sample_rate, _RATE, "LQ")
    return np.asarray(opening / (np.abs(opening).max(initial=0) or 1))


def sketch_of(opening: Array) -> Array:
    """Return packed bits: whether each of many frequencies is stronger than its neighbour.

    Folding the waveform samples its spectrum at those frequencies, which a delay leaves alone.
    """
    folded = np.pad(opening, (0, -len(opening) % _PERIOD)).reshape(-1, _PERIOD).sum(axis=0)
    strength = np.abs(np.fft.rfft(folded))[_FIRST_BIN:]
    return np.packbits(strength[:SKETCH_BITS] > strength[_NEIGHBOUR:][:SKETCH_BITS])


def coherence(first: Array, second: Array) -> float:
    """Return how well the phases of two openings agree at their best delay: 1 for a true copy.

    Every audible cell of the spectrogram counts alike, so a shared tone does not pass for a copy.
    The loud cells must agree too, so a shared background does not either.
    """
    size = 1 << (max(len(first), len(second)) + 2 * _MOST_DELAY).bit_length()
    spectrum = np.fft.rfft(second, size)
    cross = np.fft.rfft(first, size) * spectrum.conj()
    # In quarters of a sample, as an encoder's delay is no whole number of ours.
    lags = np.arange(-4 * _MOST_DELAY, 4 * _MOST_DELAY)
    likeness = np.fft.irfft(cross / (np.abs(cross) + 1e-20), 4 * size)[lags]
    delay = lags[np.abs(likeness).argmax()] / 4
    turn = np.exp(-2j * np.pi * delay * np.fft.rfftfreq(size))
    ours, theirs = _cells(first), _cells(np.fft.irfft(spectrum * turn)[: len(first)])
    audible = np.logical_or(*(np.abs(c) > _DEPTH * np.abs(c).max() for c in (ours, theirs)))
    products = (ours * theirs.conj())[audible]
    in_phase = abs(np.sum(products.real / (np.abs(products) + 1e-20))) / max(len(products), 1)
    correlation = abs(products.real.sum()) / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1e-20)
    return float(min(in_phase, correlation**4))


def _cells(waveform: Array) -> Array:
    padded = np.pad(waveform, (0, max(0, _FRAME - len(waveform))))
    frames = sliding_window_view(padded, _FRAME)[:: _FRAME // 2] * np.hanning(_FRAME)
    return np.fft.rfft(frames)[:, 3 : _FRAME * 2 // 5]
