"""Writing files as triggered recorders and bat detectors do."""

import struct

import numpy as np

BUFFER, _MARKER, _HEADER = 16_384, 256, 244
TRIGGERED = (
    "Recorded at 04:59:30 12/05/2024 (UTC) by AudioMoth 24A1B2C35F000001 at medium gain. "
    "Amplitude threshold was 2% with 1s minimum trigger duration."
)


def as_integers(samples):
    return np.clip(np.round(np.asarray(samples) * 32768), -32768, 32767).astype("<i2")


def write_wav(path, integers, rate, comment="", guano=""):
    """Write 16-bit mono samples, with any comment before them and any GUANO after them."""
    body = _chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, rate, 2 * rate, 2, 16))
    if comment:
        body += _chunk(b"LIST", b"INFO" + _chunk(b"ICMT", comment.encode().ljust(384, b"\0")))
    body += _chunk(b"data", integers.tobytes())
    if guano:
        body += _chunk(b"guan", f"GUANO|Version: 1.0\n{guano}".encode())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_chunk(b"RIFF", b"WAVE" + body))
    return path


def triggered(*parts):
    """Return what an AudioMoth stores, and what it heard. A part is a sound, or skipped buffers."""
    stored = [np.zeros(BUFFER - _HEADER, "<i2")]
    heard = stored.copy()
    for part in parts:
        if isinstance(part, int):
            marker, units = np.zeros(_MARKER, "<i2"), part * BUFFER // _MARKER
            marker[:32] = [1 if units >> bit & 1 else -1 for bit in range(32)]
            stored.append(marker)
            heard.append(np.zeros(part * BUFFER, "<i2"))
        else:
            stored.append(as_integers(np.resize(part, -(-len(part) // BUFFER) * BUFFER)))
            heard.append(stored[-1])
    return np.concatenate(stored), np.concatenate(heard)


def _chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)
