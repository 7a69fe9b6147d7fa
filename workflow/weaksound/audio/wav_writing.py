"""Writing a waveform to a WAV file."""

import io
from pathlib import Path

import soundfile

from weaksound.core.clips import Array


def write_wav(path: Path, samples: Array, sample_rate: int, subtype: str = "PCM_16") -> None:
    """Write through Python, which names a full disk. libsndfile would say only "System error"."""
    content = io.BytesIO()
    soundfile.write(content, samples, sample_rate, subtype, format="WAV")
    path.write_bytes(content.getvalue())
