"""A stretch of a recording, as a page takes it. The page draws its own pictures."""

import base64
import io
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from weaksound.audio.waveforms import Audio, Samples, read_excerpts
from weaksound.core.clips import Array

_STATED_RATE = 48_000
"""Browsers resample what they decode, unless it claims the rate that they are asked for."""
_LEAST_RATE = 8000
"""A browser plays nothing much slower."""
_SECONDS, _MOST_SECONDS, _SAMPLES = 4, 16, 64_000
"""An offline page has four seconds of a moment; or more, where that takes few samples."""
_OFFLINE_BITS = 11
"""66 dB, so that a hundred questions fit in an e-mail."""


class Snippet(NamedTuple):
    """Samples at `rate` from the second `start`, as FLAC in base 64."""

    start: float
    rate: int
    top_hertz: float
    flac: str


def snippet_between(audio: Audio, start: float, end: float) -> Snippet:
    """Return one for a page that can ask for more."""
    start = max(start, _first_second(audio))
    (samples,), rate = read_excerpts(audio, np.array([[start, end]]))
    return _encoded(samples, rate, start, bits=16)


def snippets_around(audio: Audio, duration: float, moments: list[float]) -> Iterator[Snippet]:
    """Yield one for each moment of a recording that lasts `duration` seconds."""
    starts = (np.array(moments) - _MOST_SECONDS / 2).clip(_first_second(audio))
    excerpts, rate = read_excerpts(audio, np.column_stack([starts, starts + _MOST_SECONDS]))
    seconds = min(max(_SAMPLES / rate, _SECONDS), _MOST_SECONDS)
    for moment, read_from, samples in zip(moments, starts, excerpts, strict=True):
        start = max(min(moment - seconds / 2, duration - seconds), read_from)
        kept = samples[round((start - read_from) * rate) :][: round(seconds * rate)]
        yield _encoded(kept, rate, float(start), _OFFLINE_BITS)


def _first_second(audio: Audio) -> float:
    """Return where its sound begins. A lesson keeps only a stretch of its recording."""
    return audio.first / audio.sample_rate if isinstance(audio, Samples) else 0


def _encoded(samples: Array, rate: int, start: float, bits: int) -> Snippet:
    samples, new_rate = np.append(samples, np.float32(0)), max(rate, _LEAST_RATE)  # never empty
    if new_rate != rate:
        samples = soxr.resample(samples, rate, new_rate)
    levels = np.rint(samples / max(np.abs(samples).max(), 1e-30) * (2 ** (bits - 1) - 1))
    soundfile.write(file := io.BytesIO(), levels.astype(np.int16), _STATED_RATE, format="FLAC")
    return Snippet(start, new_rate, rate / 2, base64.b64encode(file.getvalue()).decode())
