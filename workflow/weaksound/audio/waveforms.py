"""Decoding recordings to mono waveforms."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import soxr

from weaksound.audio.channels import Channels, mean_of
from weaksound.audio.containers import BadRecordingError, Decoded, decode
from weaksound.core.clips import Array, Rows
from weaksound.core.errors import InputError

_OFFSET_SHARE = 0.5
"""An offset counts if it is above this share of the recording's usual level."""
_OFFSET_STRETCHES, _OFFSET_SECONDS = 32, 0.02
_BLOCK_SAMPLES = 1 << 20


class Samples(NamedTuple):
    """Mono audio that has been decoded already: a recording, or a stretch of one."""

    values: Rows
    sample_rate: int
    first: int = 0
    """The place of its first sample in the recording."""

    def blocks(self) -> Iterator[Array]:
        """Yield it in bounded blocks."""
        for start in range(0, len(self.values), _BLOCK_SAMPLES):
            yield self.values[start : start + _BLOCK_SAMPLES]


Audio: TypeAlias = Path | Samples
"""Where a recording's sound can be had."""


def mono_blocks(sound: Decoded) -> Iterator[Array]:
    """Yield an open file's samples in bounded blocks: one channel, centred on zero."""
    return as_mono(Channels(sound).blocks(), sound.sample_rate)


def as_mono(blocks: Iterable[Array], sample_rate: int) -> Iterator[Array]:
    """Yield the mean of each (time, channels) block, less any offset."""
    offset = None
    for channels in blocks:
        block = mean_of(channels)
        if offset is None:  # one for the whole file, since a step would be a click
            offset = _offset_of(block, sample_rate)
        yield block - offset if offset else block


def _offset_of(block: Array, sample_rate: int) -> float:
    """Return a constant offset, which would leak into the low bands, or 0 if it hardly matters."""
    length = round(_OFFSET_SECONDS * sample_rate)
    if not length or (count := len(block) // length) < 3:
        return 0
    stretches = block[: count * length].reshape(count, -1)[:: max(1, count // _OFFSET_STRETCHES)]
    with np.errstate(all="ignore"):
        offset = float(np.median(stretches.mean(axis=1, dtype=np.float64)))
        return offset if abs(offset) > _OFFSET_SHARE * np.median(stretches.std(axis=1)) else 0


def resampled(blocks: Iterable[Array], rate: int, new_rate: int) -> Iterator[Array]:
    """Yield mono blocks at another sample rate."""
    if rate == new_rate:
        yield from blocks
        return
    resampler = soxr.ResampleStream(rate, new_rate, 1)
    yield from map(resampler.resample_chunk, blocks)
    yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def stream_waveform(audio: Audio, sample_rate: int) -> Iterator[Array]:
    """Yield a recording in blocks, as mono float32 at `sample_rate`."""
    if isinstance(audio, Samples):
        yield from resampled(audio.blocks(), audio.sample_rate, sample_rate)
        return
    with decode(audio) as sound:
        yield from resampled(mono_blocks(sound), sound.sample_rate, sample_rate)


def read_waveform(path: Path, sample_rate: int) -> Array:
    """Return a whole recording as mono float32 at `sample_rate`."""
    return np.concatenate(list(stream_waveform(path, sample_rate)))


def read_excerpts(audio: Audio, spans: Array) -> tuple[list[Array], int]:
    """Return the mono samples of each of the (excerpts, 2) `spans` in seconds, and their rate.

    Where the format allows it, what lies before and between them is not read.
    """
    if isinstance(audio, Samples):
        edges = np.rint(spans * audio.sample_rate).astype(int) - audio.first
        return _cut(audio.blocks(), edges), audio.sample_rate
    try:
        return _excerpts(audio, spans)
    except BadRecordingError as cause:
        raise InputError(f"{audio}: {cause}") from None


def _excerpts(path: Path, spans: Array) -> tuple[list[Array], int]:
    with decode(path) as sound:
        edges = np.rint(spans * sound.sample_rate).astype(int)
        channels, excerpts = Channels(sound), []
        for start, end in edges.tolist():
            if (block := sound.stretch(start, end)) is None:
                return _cut(mono_blocks(sound), edges), sound.sample_rate
            piece = as_mono([channels.of_stretch(block)], sound.sample_rate)
            excerpts += _cut(piece, np.array([[0, end - start]]))
        return excerpts, sound.sample_rate


def _cut(blocks: Iterable[Array], edges: Array) -> list[Array]:
    pieces = [[np.zeros(0, np.float32)] for _ in edges]
    for block in blocks:
        for excerpt_pieces, (start, end) in zip(pieces, edges.clip(0), strict=True):
            excerpt_pieces.append(block[start:end].copy())  # a view would hold the whole block
        edges = edges - len(block)
        if edges.max() <= 0:
            break
    return [np.concatenate(excerpt_pieces) for excerpt_pieces in pieces]
