"""Putting back the time that a triggered AudioMoth listened to and did not store.

In place of such a stretch it writes a marker of 256 samples. The first 32 are +1 or -1, and count
the stretch in units of 256 samples, lowest bit first. The others are zeros.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import soundfile

from weaksound.audio.decoded import Decoded, StoredClock
from weaksound.core.candidates import runs_of
from weaksound.core.clips import Array

_MARKER, _BITS = 256, 32
_STEP = np.float32(2**-15)
_MOST_UNITS = 1 << 23
"""The 4 GB that a WAV file can stand for."""
_COMMENT = re.compile(r"AudioMoth|during deployment"), re.compile(r"threshold|trigger", re.I)
_NAME = re.compile(r"\d{6}(_\d{3})?[Tt]$")
_OPENING_SAMPLES = 16_000
"""Just under the recorder's first buffer, which it writes out as zeros if nothing triggers it."""
_BLOCK_SAMPLES = 1 << 20


def says_triggered(path: Path, comment: str) -> bool:
    """Whether a file's name or its header says so. The maker's expander keeps the header."""
    return bool(_NAME.search(path.stem)) or all(words.search(comment) for words in _COMMENT)


def opens_as_triggered(stored: soundfile.SoundFile) -> bool:
    """Whether its samples begin as such a file's do, for one that has lost its name and header."""
    if (stored.channels, stored.subtype) != (1, "PCM_16") or not stored.seekable():
        return False
    opening = stored.read(_OPENING_SAMPLES, "int16")
    stored.seek(0)
    return not opening.any()


def restore_skips(sound: Decoded) -> None:
    """Have an open file give zeros for each stretch that a marker stands for."""
    sound.blocks = _expanded(sound, sound.blocks)
    sound.stretch = lambda start, end: None  # only the markers before a sample tell its time


def _expanded(sound: Decoded, stored: Iterator[Array]) -> Iterator[Array]:
    rate, position, skips = sound.sample_rate, 0, []
    for part in _parts(stored):
        if not isinstance(part, int):
            position += len(part)
            yield part
            continue
        skips.append(((position + _MARKER) / rate, (position + part) / rate))
        position += part
        for start in range(0, part, _BLOCK_SAMPLES):
            yield np.zeros((min(_BLOCK_SAMPLES, part - start), 1), np.float32)
    if skips:
        skipped = sum(end - start for start, end in skips)
        sound.is_gated, sound.stored_clock = True, StoredClock(skips=tuple(skips))
        sound.stated_seconds = sound.stated_seconds and sound.stated_seconds + skipped
        sound.notes.append(f"triggered; the {skipped:.1f} s that its recorder skipped are put back")


def _parts(blocks: Iterable[Array]) -> Iterator[Array | int]:
    """Yield the stored sound, and in place of each marker the samples that it stands for."""
    held = np.zeros((0, 1), np.float32)
    for block in blocks:
        if block.shape[1] > 1:  # no AudioMoth wrote this
            yield block
            continue
        held, done = np.concatenate([held, block]), 0
        for start, units in _markers(held[:, 0]):
            if start > done:
                yield held[done:start]
            yield units * _MARKER
            done = start + _MARKER
        # A marker may go on in the next block.
        if (settled := max(done, len(held) - _MARKER)) > done:
            yield held[done:settled]
        held = held[settled:]
    if len(held):
        yield held


def _markers(samples: Array) -> Iterator[tuple[int, int]]:
    """Yield the start and the count of each whole marker."""
    zeros = runs_of(samples == 0)
    for end_of_bits in zeros[zeros[:, 1] - zeros[:, 0] >= _MARKER - _BITS, 0].tolist():
        bits = samples[max(0, end_of_bits - _BITS) : end_of_bits]
        if len(bits) == _BITS and (np.abs(bits) == _STEP).all():
            units = int((bits > 0) @ (1 << np.arange(_BITS)))
            if 0 < units <= _MOST_UNITS:
                yield end_of_bits - _BITS, units
