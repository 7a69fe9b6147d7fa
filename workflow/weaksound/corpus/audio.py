"""Decoding recordings to mono waveforms."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr

from weaksound.clips import Array

_BLOCK_SAMPLES = 1 << 20


def mono_blocks(sound: soundfile.SoundFile) -> Iterator[Array]:
    """Yield an open file's samples in bounded blocks, averaged over its channels."""
    frames = max(1, _BLOCK_SAMPLES // sound.channels)
    while len(block := sound.read(frames, dtype="float32", always_2d=True)):
        yield np.einsum("tc->t", block / sound.channels) if sound.channels > 1 else block[:, 0]


def resampled(blocks: Iterable[Array], rate: int, new_rate: int) -> Iterator[Array]:
    """Yield mono blocks at another sample rate."""
    if rate == new_rate:
        yield from blocks
        return
    resampler = soxr.ResampleStream(rate, new_rate, 1)
    yield from map(resampler.resample_chunk, blocks)
    yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def stream_waveform(path: Path, sample_rate: int) -> Iterator[Array]:
    """Yield a recording in blocks, as mono float32 at `sample_rate`."""
    with soundfile.SoundFile(path) as sound:
        yield from resampled(mono_blocks(sound), sound.samplerate, sample_rate)


def read_waveform(path: Path, sample_rate: int) -> Array:
    """Return a whole recording as mono float32 at `sample_rate`."""
    return np.concatenate(list(stream_waveform(path, sample_rate)))
