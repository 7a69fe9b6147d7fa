"""Reading a recording once, to describe it or to say what is wrong with it."""

import hashlib
import math
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from weaksound.corpus.audio import mono_blocks

# Near this, squares of samples overflow float32. Unscaled 32-bit integers stay far below it.
_LARGEST_SAMPLE = 1e16


class BadRecordingError(Exception):
    """A file cannot serve as a recording. The message is the cause."""


@dataclass(frozen=True)
class Probe:
    """What the index stores about a usable recording."""

    seconds: float
    sample_rate: int
    rms: float
    digest: str
    """Of the decoded samples, so that copies match whatever their metadata."""


def probe(path: Path, *, max_minutes: float, allow_silence: bool = False) -> Probe:
    """Describe a recording in bounded memory, or raise `BadRecordingError`."""
    if not path.is_file():
        raise BadRecordingError("unreadable (not a file, or a broken link)")
    if not path.stat().st_size:
        raise BadRecordingError("empty (0 bytes)")
    if os.fsencode(path).decode(errors="replace") != str(path):
        raise BadRecordingError("unreadable (its name is not UTF-8; rename it)")
    digest, samples, energy = hashlib.sha256(), 0, 0.0
    try:
        with soundfile.SoundFile(path) as sound:
            rate = sound.samplerate
            if (minutes := sound.frames / rate / 60) > max_minutes:
                raise BadRecordingError(
                    f"too long ({minutes:.4g} min, over the limit of {max_minutes:g}; cut it up)"
                )
            for block in mono_blocks(sound):
                energy += float(np.einsum("t,t", block, block, dtype=np.float64))
                if not energy < _LARGEST_SAMPLE**2:
                    raise BadRecordingError("non-finite (holds NaN, infinite or absurd samples)")
                digest.update(block.tobytes())
                samples += len(block)
    except soundfile.LibsndfileError as error:
        raise BadRecordingError(f"unreadable ({error.error_string.rstrip('.')})") from None
    if not samples:
        raise BadRecordingError("empty (no samples)")
    if not energy and not allow_silence:
        raise BadRecordingError("silent (every sample is zero, or its channels cancel)")
    return Probe(samples / rate, rate, math.sqrt(energy / samples), digest.hexdigest()[:32])
