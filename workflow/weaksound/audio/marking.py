"""Marking a recording at moments that its sound picks, so that an excerpt picks the same ones.

A mark lies where the level briefly peaks. Its bits say which of many frequencies up to 2 kHz are
stronger than their neighbours just then. That is chance detail, which a copy keeps whatever its
container, gain or sample rate, and which another take does not share. Models store marks, so
those that are made here must stay comparable with the old ones.
"""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from weaksound.audio.containers import decode
from weaksound.audio.likeness import FAINT, RATE
from weaksound.audio.waveforms import mono_blocks
from weaksound.core.clips import Array
from weaksound.core.marks import MARK, Marks

_MILLISECOND = RATE // 1000
_PIECE = 30 * RATE
_PEAK = np.hanning(11).astype(np.float32)
"""Smooths the power of each millisecond."""
_SURROUNDINGS_MS = 65
_REACHES_MS = (128, 64, 32, 16, 8)
"""A mark is the highest peak this far around: the first that gives a piece `_LEAST_MARKS`."""
_LEAST_MARKS = 16
_FRAME, _LEAD = 1024, 256
_WINDOW = np.hanning(_FRAME).astype(np.float32)
_BINS = 12 + 2 * np.arange(8 * MARK["bits"].itemsize + 1)


def marks_of_file(path: Path) -> Marks:
    """Mark a whole recording, or raise `BadRecordingError`."""
    with decode(path) as sound:
        return marks_of(mono_blocks(sound), sound.sample_rate)


def marks_of(blocks: Iterable[Array], sample_rate: int) -> Marks:
    """Mark consecutive blocks of mono samples, in bounded memory."""
    found, length = [], 0
    for piece in _pieces(blocks, sample_rate):
        marks = _marks_in(piece)
        marks["time"] += length
        found.append(marks)
        length += math.ceil(len(piece) / _MILLISECOND)
    return Marks(length, np.concatenate(found))


def _pieces(blocks: Iterable[Array], sample_rate: int) -> Iterator[Array]:
    """Yield the samples at a rate that every copy has. The last piece takes in what is left."""
    resampler = soxr.ResampleStream(sample_rate, RATE, 1, quality="LQ")
    held = np.zeros(0, np.float32)
    for block in blocks:
        parts = np.array_split(block.astype(np.float32, copy=False), 1 + len(block) // 2**15)
        held = np.concatenate([held, *map(resampler.resample_chunk, parts)])  # these fit the cache
        while len(held) >= 2 * _PIECE:
            yield held[:_PIECE]
            held = held[_PIECE:]
    yield np.concatenate([held, resampler.resample_chunk(held[:0], last=True)])


def _marks_in(piece: Array) -> Array:
    # In the changes from sample to sample, rumble is weak.
    changes = np.zeros(_LEAD + len(piece) // _MILLISECOND * _MILLISECOND + _FRAME, np.float32)
    np.subtract(piece[1:], piece[:-1], out=changes[_LEAD + 1 :][: len(piece[1:])])
    changes /= max(changes.max(), -changes.min()) or 1
    starts = _peaks(changes[_LEAD : _MILLISECOND - _FRAME].reshape(-1, _MILLISECOND))
    frames = sliding_window_view(changes, _FRAME)[starts * _MILLISECOND] * _WINDOW
    strength = np.abs(rfft(frames)[:, _BINS])
    marks = np.zeros(len(starts), MARK)
    marks["time"] = starts
    marks["bits"] = np.packbits(strength[:, :-1] > strength[:, 1:], axis=1)
    return marks


def _peaks(milliseconds: Array) -> Array:
    """Return the rows of (milliseconds, samples) that stand out most from their surroundings."""
    power = np.convolve(np.einsum("mt,mt->m", milliseconds, milliseconds), _PEAK)
    power = power[len(_PEAK) // 2 :][: len(milliseconds)]
    faint = FAINT**2 * power.max() or 1
    height = power / (uniform_filter1d(power, _SURROUNDINGS_MS) + faint)
    is_peak = power > faint
    is_peak[1:] &= height[1:] > height[:-1]
    for reach in _REACHES_MS:
        peaks = np.flatnonzero(is_peak & (height == maximum_filter1d(height, 2 * reach + 1)))
        if len(peaks) >= _LEAST_MARKS:
            break
    return peaks
