"""Whether two waveforms are one, whatever their container, gain, sample rate or silent ends.

This looks at chance detail below 4 kHz, which a copy keeps and another take does not.
Quiet passages count like loud ones, so a shared voice note or beep does not outweigh the rest.
"""

from typing import NamedTuple

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from weaksound.core.clips import Array

RATE = 8000
LONGEST_SECONDS = 120
"""No more of two recordings is compared."""
_FRAME, _HOP = 256, 128
_BINS = slice(3, _FRAME * 2 // 5)
_STRETCH_FRAMES = 16

# Levels, as shares of a recording's highest.
_CLEAR = 10 ** (-45 / 20)
"""Every copy keeps what is louder than this."""
FAINT = 10 ** (-70 / 20)
"""What is weaker than this may be dither."""
_ROUND_OFF = 3e-5
"""Of the cells of a spectrogram."""
_ZERO = 1e-20
"""Not a share: lossy decoders give such samples for digital silence."""

_LEAST_COHERENCE, _LEAST_CORRELATION = 0.5, 0.84
_LEAST_COHERENCE_OF_A_STRETCH, _MOST_DIFFERING_SHARE = 0.15, 0.01
_MOST_TRIMMED_SECONDS, _MOST_TRIMMED_SHARE = 1, 0.1


class Shared(NamedTuple):
    """Seconds of clear sound: where two waveforms agree, and what each has besides."""

    seconds: float
    besides: tuple[float, float]


def comparable(samples: Array, sample_rate: int) -> Array:
    """Return mono samples at one level, and at a rate that every copy has."""
    waveform = soxr.resample(samples, sample_rate, RATE, quality="LQ")
    return np.asarray(waveform / (np.abs(waveform).max(initial=0) or 1))


def compare(first: Array, second: Array) -> Shared | None:
    """Return what two `comparable` waveforms share, if they agree wherever both have begun."""
    first_begins, first_ends = _extent(first)
    second_begins, second_ends = _extent(second)
    delay = _delay(_evened(first), _evened(second))
    start, end = max(first_begins, second_begins + delay), min(first_ends, second_ends + delay)
    if start >= end or not _agree(first[start:end], second[start - delay : end - delay]):
        return None
    inside, first_besides = _clear_seconds(first, start, end)
    _, second_besides = _clear_seconds(second, start - delay, end - delay)
    return Shared(inside, (first_besides, second_besides))


def is_trim(outside: float, inside: float) -> bool:
    """Return whether so many seconds of sound may be cut off a copy that keeps those `inside`."""
    return outside <= min(max(_MOST_TRIMMED_SECONDS, _MOST_TRIMMED_SHARE * inside), inside)


def _steps(waveform: Array) -> Array:
    """Return the changes from sample to sample, in which rumble is weak, as (hops, `_HOP`)."""
    changes = np.zeros(len(waveform) // _HOP * _HOP + _HOP, np.float32)
    changes[: len(waveform)] = waveform
    changes[1 : len(waveform)] -= waveform[:-1]
    return changes.reshape(-1, _HOP)


def _levels(steps: Array) -> Array:
    levels = np.sqrt(np.einsum("ht,ht->h", steps, steps))
    return np.asarray(levels / (levels.max() or 1))


def _evened(waveform: Array) -> Array:
    """Return a waveform in which all that is clear is equally loud."""
    steps = _steps(waveform)
    return np.ravel(steps / np.maximum(_levels(steps), _CLEAR)[:, None])


def _extent(waveform: Array) -> tuple[int, int]:
    """Return the samples at which its sound begins and ends."""
    sounds = _levels(_steps(waveform)) > FAINT
    end = (len(sounds) - int(sounds[::-1].argmax())) * _HOP
    return int(sounds.argmax()) * _HOP, min(end, len(waveform))


def _delay(first: Array, second: Array) -> int:
    """Return by how many samples `first` is later, with every frequency counting alike."""
    size = 1 << (len(first) + len(second)).bit_length()
    cross = np.fft.rfft(first, size) * np.fft.rfft(second, size).conj()
    best = int(np.abs(np.fft.irfft(_phases(cross))).argmax())
    return best if best < len(first) else best - size


def _clear_seconds(waveform: Array, start: int, end: int) -> tuple[float, float]:
    """Return how long its sound is clear between two samples, and outside them."""
    is_clear = _levels(_steps(waveform)) > _CLEAR
    parts = np.split(is_clear, [start // _HOP, end // _HOP + 1])
    before, within, after = (int(part.sum()) * _HOP / RATE for part in parts)
    return within, before + after


def _agree(first: Array, second: Array) -> bool:
    """Whether two waveforms agree in phase, given that they lie within a sample of each other.

    Every audible cell of the spectrogram counts alike, so a shared tone does not pass for a copy.
    The loud cells must agree too, so a shared background does not; and so must each stretch of
    time, so a shared opening does not.
    """
    ours, theirs = _cells(first), _cells(second)
    audible = np.logical_or(*(np.abs(c) > _ROUND_OFF * np.abs(c).max() for c in (ours, theirs)))
    products = _aligned(ours * theirs.conj() * audible)
    correlation = products.real.sum() / (np.linalg.norm(ours) * np.linalg.norm(theirs) + _ZERO)

    levels = np.array([np.linalg.norm(cells, axis=1) for cells in (ours, theirs)])
    levels /= levels.max(axis=1, keepdims=True) + _ZERO
    is_telling = (levels.max(axis=0) > _CLEAR) | (levels.min(axis=0) > FAINT)
    # The mean cosine of the phases' differences is 1 for a true copy, and 0 for other sound.
    starts = np.arange(0, len(products), _STRETCH_FRAMES)
    cosines = np.add.reduceat(_phases(products).real.sum(axis=1) * is_telling, starts)
    cells = np.add.reduceat(audible.sum(axis=1) * is_telling, starts)
    differs = cosines < _LEAST_COHERENCE_OF_A_STRETCH * cells
    return bool(
        correlation > _LEAST_CORRELATION
        and cosines.sum() > _LEAST_COHERENCE * cells.sum()
        and differs.mean() <= _MOST_DIFFERING_SHARE
    )


def _aligned(products: Array) -> Array:
    """Undo in (frames, bins) cross-spectra a change of sign, and a delay of under a sample."""
    delays = np.linspace(-1, 1, 17)
    turns = np.exp(2j * np.pi * np.outer(delays, np.fft.rfftfreq(_FRAME)[_BINS]))
    turns = np.vstack([turns, -turns]).astype(np.complex64)
    return np.asarray(products * turns[(turns @ _phases(products).sum(axis=0)).real.argmax()])


def _phases(spectrum: Array) -> Array:
    return np.asarray(spectrum / (np.abs(spectrum) + _ZERO))


def _cells(waveform: Array) -> Array:
    padded = np.pad(waveform, (0, max(0, _FRAME - len(waveform))))
    frames = sliding_window_view(padded, _FRAME)[::_HOP] * np.hanning(_FRAME).astype(np.float32)
    return np.fft.rfft(frames)[:, _BINS]
