"""Whether two recordings are one, whatever their container, gain, sample rate or silent ends.

Both measures look at chance detail below 4 kHz, which a copy keeps and another take does not.
Quiet passages count like loud ones, so a shared voice note or beep does not outweigh the rest.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from weaksound.core.clips import Array

SKETCH_BITS = 1024
_RATE = 8000
_OPENING = 120 * _RATE
_PIECE = 1 << 15
_PERIOD, _FIRST_BIN, _NEIGHBOUR = 2560, 32, 3
_FRAME, _HOP = 256, 128
_BINS = slice(3, _FRAME * 2 // 5)
_STRETCH_FRAMES = 16

# Levels, as shares of a recording's highest.
_CLEAR = 10 ** (-45 / 20)
"""Every copy keeps what is louder than this."""
_FAINT = 10 ** (-70 / 20)
"""What is weaker than this may be dither."""
_ROUND_OFF = 3e-5
"""Of the cells of a spectrogram."""
_ZERO = 1e-20
"""Not a share: lossy decoders give such samples for digital silence."""

_LEAST_COHERENCE, _LEAST_CORRELATION = 0.5, 0.84
_LEAST_COHERENCE_OF_A_STRETCH, _MOST_DIFFERING_SHARE = 0.15, 0.01
_MOST_TRIMMED_SECONDS, _MOST_TRIMMED_SHARE = 1, 0.1


def opening_of(blocks: Iterable[Array], sample_rate: int) -> Array:
    """Take two minutes of mono `blocks` from their first sound, at a rate that every copy has."""
    resampler = soxr.ResampleStream(sample_rate, _RATE, 1, quality="LQ")
    taken, length = [], 0
    for piece in _from_first_sound(blocks):
        taken.append(resampler.resample_chunk(piece))
        if (length := length + len(taken[-1])) >= _OPENING:
            break
    taken.append(resampler.resample_chunk(np.zeros(0, np.float32), last=True))
    opening = np.concatenate(taken)[:_OPENING]
    return np.asarray(opening / (np.abs(opening).max(initial=0) or 1))


def _from_first_sound(blocks: Iterable[Array]) -> Iterator[Array]:
    """Yield pieces that are small enough to stay in the cache."""
    has_begun = False
    for block in blocks:
        for start in range(0, len(block), _PIECE):
            piece = block[start : start + _PIECE]
            if has_begun:
                yield piece
            elif (sounds := np.abs(piece) > _ZERO).any():
                has_begun = True
                yield piece[sounds.argmax() :]


def sketch_of(opening: Array) -> Array:
    """Return packed bits: whether each of many frequencies is stronger than its neighbour.

    Folding the waveform samples its spectrum at those frequencies, which a delay leaves alone.
    """
    even = _evened(opening)
    folded = np.pad(even, (0, -len(even) % _PERIOD)).reshape(-1, _PERIOD).sum(axis=0)
    strength = np.abs(np.fft.rfft(folded))[_FIRST_BIN:]
    return np.packbits(strength[:SKETCH_BITS] > strength[_NEIGHBOUR:][:SKETCH_BITS])


def are_copies(first: Array, second: Array) -> bool:
    """Return whether two openings agree wherever both have begun, and little lies outside that."""
    first_begins, first_ends = _extent(first)
    second_begins, second_ends = _extent(second)
    delay = _delay(_evened(first), _evened(second))
    start, end = max(first_begins, second_begins + delay), min(first_ends, second_ends + delay)
    return (
        start < end
        and _is_mostly_within(first, start, end, goes_on=len(second) == _OPENING)
        and _is_mostly_within(second, start - delay, end - delay, goes_on=len(first) == _OPENING)
        and _agree(first[start:end], second[start - delay : end - delay])
    )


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
    sounds = _levels(_steps(waveform)) > _FAINT
    end = (len(sounds) - int(sounds[::-1].argmax())) * _HOP
    return int(sounds.argmax()) * _HOP, min(end, len(waveform))


def _delay(first: Array, second: Array) -> int:
    """Return by how many samples `first` is later, with every frequency counting alike."""
    size = 1 << (len(first) + len(second)).bit_length()
    cross = np.fft.rfft(first, size) * np.fft.rfft(second, size).conj()
    best = int(np.abs(np.fft.irfft(_phases(cross))).argmax())
    return best if best < len(first) else best - size


def _is_mostly_within(waveform: Array, start: int, end: int, *, goes_on: bool) -> bool:
    """Whether trimming can explain the sound outside. The other may go on after its opening."""
    is_clear = _levels(_steps(waveform)) > _CLEAR
    parts = np.split(is_clear, [start // _HOP, end // _HOP + 1])
    before, within, after = (int(part.sum()) for part in parts)
    trimmed = before if goes_on else before + after
    most = max(_MOST_TRIMMED_SECONDS * _RATE / _HOP, _MOST_TRIMMED_SHARE * within)
    return trimmed <= min(most, within)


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
    is_telling = (levels.max(axis=0) > _CLEAR) | (levels.min(axis=0) > _FAINT)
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
