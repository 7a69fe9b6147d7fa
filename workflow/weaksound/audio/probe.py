"""Reading a recording once, to describe it or to say what is wrong with it."""

import hashlib
import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from weaksound.audio.channels import Channels
from weaksound.audio.containers import BadRecordingError, Decoded, decode
from weaksound.audio.health import SILENT, Health, Unusable, notes_on
from weaksound.audio.marking import marks_of
from weaksound.audio.waveforms import as_mono
from weaksound.core.clips import Array
from weaksound.core.marks import Marks

# Near this, squares of samples overflow float32. Unscaled 32-bit integers stay far below it.
_LARGEST_SAMPLE = 1e16
_MISSING_SECONDS = 0.1
"""Encoders pad, so a header may be off by this much."""


class TooLongError(BadRecordingError):
    """A recording of `minutes` or more is over the limit."""

    def __init__(self, minutes: float, limit: float) -> None:
        super().__init__(
            f"too long ({minutes:.4g} min or more, over the limit of {limit:g}; cut it up)"
        )
        self.minutes = minutes


@dataclass(frozen=True)
class Probe:
    """What the index learns about a usable recording."""

    seconds: float
    sample_rate: int
    rms: float
    digest: str
    """Of the decoded samples, so that copies match whatever their metadata."""
    marks: Marks
    notes: list[str]


class CheckedAudio:
    """An open recording that raises `BadRecordingError` as soon as a fault shows."""

    def __init__(self, sound: Decoded, max_minutes: float, *, digests: bool = True) -> None:
        self.sound, self._max_minutes = sound, max_minutes
        self.channels, self._health = Channels(sound), Health(sound.sample_rate)
        self.sample_rate, self.notes = sound.sample_rate, sound.notes
        self.samples, self.energy = 0, 0.0
        self._digest = hashlib.sha256() if digests else None
        self._check_length(sound.least_seconds)

    @property
    def seconds(self) -> float:
        """How much has been read."""
        return self.samples / self.sample_rate

    @property
    def digest(self) -> str:
        """Of the samples that have been read; empty if none was asked for."""
        return self._digest.hexdigest()[:32] if self._digest else ""

    def blocks(self, progress: Callable[[float], object] = lambda seconds: None) -> Iterator[Array]:
        """Yield the mono samples, and tell `progress` the seconds of each block."""
        for block in as_mono(self._judged(), self.sample_rate):
            self.energy += float(np.einsum("t,t", block, block, dtype=np.float64))
            if not self.energy < _LARGEST_SAMPLE**2:
                raise BadRecordingError("non-finite (holds NaN, infinite or absurd samples)")
            self.samples += len(block)
            if self._digest:
                self._digest.update(block.data)
            self._check_length(self.seconds)
            progress(len(block) / self.sample_rate)
            yield block
        if not self.samples:
            raise BadRecordingError("empty (no samples)")
        if (stated := self.sound.stated_seconds) and stated - self.seconds > _MISSING_SECONDS:
            self.notes.append(
                f"cut off (its header says {stated:.1f} s, and {self.seconds:.1f} s are there)"
            )

    def health(self) -> tuple[list[Unusable], list[str]]:
        """Return what does not count as recorded, and notes on it, once all is read."""
        unusable = self._health.unusable(is_gated=self.sound.is_gated)
        dead = [self.channels.heard[channel] + 1 for channel in self._health.dead_channels()]
        return unusable, [
            *notes_on(unusable, self.seconds),
            *(f"channel {channel} is dead; the rest is heard" for channel in dead),
        ]

    def _judged(self) -> Iterator[Array]:
        for block in self.channels.blocks():
            self._health.add(block)
            yield block

    def _check_length(self, seconds: float) -> None:
        if seconds / 60 > self._max_minutes:
            raise TooLongError(seconds / 60, self._max_minutes)


@contextmanager
def checked_audio(
    path: Path, *, max_minutes: float, digests: bool = True
) -> Iterator[CheckedAudio]:
    """Open a recording with the checks that indexing and `predict` share."""
    if not path.is_file():
        raise BadRecordingError("unreadable (not a file, or a broken link)")
    if not path.stat().st_size:
        raise BadRecordingError("empty (0 bytes)")
    if os.fsencode(path).decode(errors="replace") != str(path):
        raise BadRecordingError("unreadable (its name is not UTF-8; rename it)")
    with decode(path) as sound:
        yield CheckedAudio(sound, max_minutes, digests=digests)


def probe(path: Path, *, max_minutes: float) -> Probe:
    """Describe a recording in bounded memory, or raise `BadRecordingError`."""
    with checked_audio(path, max_minutes=max_minutes) as audio:
        marks = marks_of(audio.blocks(), audio.sample_rate)
    if not audio.energy:
        raise BadRecordingError(SILENT)
    rms = math.sqrt(audio.energy / audio.samples)
    return Probe(audio.seconds, audio.sample_rate, rms, audio.digest, marks, audio.notes)
