"""Reading a recording once, to describe it or to say what is wrong with it."""

import hashlib
import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import soundfile

from weaksound.clips import Array
from weaksound.corpus.audio import mono_blocks

# Near this, squares of samples overflow float32. Unscaled 32-bit integers stay far below it.
_LARGEST_SAMPLE = 1e16


class BadRecordingError(Exception):
    """A file cannot serve as a recording. The message is the cause."""


class TooLongError(BadRecordingError):
    """A recording of `minutes` is over the limit."""

    def __init__(self, minutes: float, limit: float) -> None:
        super().__init__(f"too long ({minutes:.4g} min, over the limit of {limit:g}; cut it up)")
        self.minutes = minutes


@dataclass(frozen=True)
class Probe:
    """What the index stores about a usable recording."""

    seconds: float
    sample_rate: int
    rms: float
    digest: str
    """Of the decoded samples, so that copies match whatever their metadata."""


class CheckedAudio:
    """An open recording that raises `BadRecordingError` as soon as a fault shows."""

    def __init__(self, path: Path, *, max_minutes: float) -> None:
        if not path.is_file():
            raise BadRecordingError("unreadable (not a file, or a broken link)")
        if not path.stat().st_size:
            raise BadRecordingError("empty (0 bytes)")
        if os.fsencode(path).decode(errors="replace") != str(path):
            raise BadRecordingError("unreadable (its name is not UTF-8; rename it)")
        self._max_minutes, self.samples, self.energy = max_minutes, 0, 0.0
        with _blaming_the_file():
            self._sound = soundfile.SoundFile(path)
        self.sample_rate: int = self._sound.samplerate

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._sound.close()

    @property
    def seconds(self) -> float:
        """How much has been read."""
        return self.samples / self.sample_rate

    def blocks(self, progress: Callable[[float], object] = lambda seconds: None) -> Iterator[Array]:
        """Yield the mono samples, and tell `progress` the seconds of each block."""
        if (minutes := self._sound.frames / self.sample_rate / 60) > self._max_minutes:
            raise TooLongError(minutes, self._max_minutes)
        with _blaming_the_file():
            for block in mono_blocks(self._sound):
                self.energy += float(np.einsum("t,t", block, block, dtype=np.float64))
                if not self.energy < _LARGEST_SAMPLE**2:
                    raise BadRecordingError("non-finite (holds NaN, infinite or absurd samples)")
                self.samples += len(block)
                progress(len(block) / self.sample_rate)
                yield block
        if not self.samples:
            raise BadRecordingError("empty (no samples)")


@contextmanager
def _blaming_the_file() -> Iterator[None]:
    try:
        yield
    except soundfile.LibsndfileError as error:
        raise BadRecordingError(f"unreadable ({error.error_string.rstrip('.')})") from None


def probe(path: Path, *, max_minutes: float) -> Probe:
    """Describe a recording in bounded memory, or raise `BadRecordingError`."""
    digest = hashlib.sha256()
    with CheckedAudio(path, max_minutes=max_minutes) as audio:
        for block in audio.blocks():
            digest.update(block.tobytes())
    if not audio.energy:
        raise BadRecordingError("silent (every sample is zero, or its channels cancel)")
    rms = math.sqrt(audio.energy / audio.samples)
    return Probe(audio.seconds, audio.sample_rate, rms, digest.hexdigest()[:32])
