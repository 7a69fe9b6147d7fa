"""Finding a channel whose steady hiss would drown what the others hear.

Being louder proves nothing: a live microphone is louder than a dead one. So the loud channel is
left out only if sounds stand out from the others' background, and next to none from its own.
"""

from pathlib import Path

import numpy as np
from scipy.fft import rfft

from weaksound.audio.containers import decode
from weaksound.core.clips import Array

_FRAME, _BANDS, _FRAMES_IN_A_CELL = 512, 16, 8
_SAMPLED_CELLS = 32
_LEAST_POWER = 1e-20
_DITHER = 2e-6
"""The power of a cell of white noise at -80 dB, which drowns nothing."""
_LOUDER = 4
"""In power: 6 dB, which the two halves of a stereo pair seldom differ by."""
_STANDS_OUT = 6
"""Times a band's usual power. Steady noise never reaches it."""
_LEAST_CELLS, _STRAY_SHARE = 3, 0.05
_WHITE = 2
"""The most that the bands of white noise differ by, in power."""
_ENOUGH_SECONDS = 60


def is_lopsided(opening: Array) -> bool:
    """Whether a channel of a file's first (time, channels) block has by far the loudest floor."""
    return _loud_channel(opening) is not None


def hissing_channel(path: Path) -> int | None:
    """Return that channel, from 0. An ordinary file is read no further than its first block."""
    with decode(path) as sound:
        block = next(sound.blocks, None)
        if block is None or (loud := _loud_channel(block)) is None:
            return None
        hiss, rest = _loud_and_rest(block, loud)
        is_noise_over_sound = _is_white(hiss) and not _is_white(rest)
        only_loud = only_rest = samples = 0
        while block is not None:
            if len(block) >= _FRAME * _FRAMES_IN_A_CELL:
                hiss, rest = (cells / _floor(cells) for cells in _loud_and_rest(block, loud))
                only_loud += int((hiss > np.maximum(_STANDS_OUT, _LOUDER * rest)).sum())
                only_rest += int((rest > np.maximum(_STANDS_OUT, _LOUDER * hiss)).sum())
            samples += len(block)
            has_evidence = max(only_loud, only_rest) >= _LEAST_CELLS
            if has_evidence and samples >= _ENOUGH_SECONDS * sound.sample_rate:
                break
            block = next(sound.blocks, None)
    adds_nothing = only_loud <= _STRAY_SHARE * only_rest
    return loud if adds_nothing and (only_rest >= _LEAST_CELLS or is_noise_over_sound) else None


def _loud_channel(block: Array) -> int | None:
    count = len(block) // (length := _FRAME * _FRAMES_IN_A_CELL)
    if not count:
        return None
    cells = block[: count * length].reshape(count, length, -1)[:: max(1, count // _SAMPLED_CELLS)]
    floors = [np.median(_floor(_cells(channel.ravel()))) for channel in np.moveaxis(cells, 2, 0)]
    second, first = np.argsort(floors)[-2:]
    return int(first) if floors[first] > max(_LOUDER * floors[second], _DITHER) else None


def _loud_and_rest(block: Array, loud: int) -> tuple[Array, Array]:
    return _cells(block[:, loud]), _cells(np.delete(block, loud, axis=1).mean(axis=1))


def _cells(samples: Array) -> Array:
    """Return the (cells, bands) power of some mono samples."""
    count = len(samples) // (_FRAME * _FRAMES_IN_A_CELL)
    frames = samples[: count * _FRAME * _FRAMES_IN_A_CELL].reshape(-1, _FRAME)
    with np.errstate(all="ignore"):  # absurd samples are refused later
        frames = (frames - frames.mean(axis=1, keepdims=True)) * np.hanning(_FRAME).astype("f")
        power = np.abs(rfft(frames)[:, 1:]) ** 2
        cells = power.reshape(count, _FRAMES_IN_A_CELL, _BANDS, -1).mean(axis=(1, 3), dtype=float)
    return np.asarray(np.nan_to_num(cells, posinf=0))


def _floor(cells: Array) -> Array:
    """Return each band's usual power. A sound may fill most of a short file."""
    return np.asarray(np.quantile(cells, 0.2, axis=0) + _LEAST_POWER)


def _is_white(cells: Array) -> bool:
    floor = _floor(cells)
    return bool(floor.max() < _WHITE * floor.min())
