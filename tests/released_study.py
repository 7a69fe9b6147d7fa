"""A search as commit f7c5354 left it on a user's disk: two sites, verdicts, and half an audit.

Its stored vectors know their audio by its bytes. So this shares no code with other tests, and draws
its noise from a hash, since NumPy's generators may change. Never alter what it writes.
"""

import hashlib
import tarfile
import wave
from pathlib import Path

import numpy as np

_STUDY = Path(__file__).parent / "released/study_f7c5354.tar.xz"
_AUDIO_DIGEST = "6d7787c0e35693aa"
_RATE, _FILE_SECONDS, _TONE_SECONDS, _NOISE = 16_000, 14, 0.5, 0.007
# The whistle is no class, but is near enough to a dog to be taken for one.
_PITCHES = {"dog": 600, "gate": 2000, "whistle": 680}
_LEVELS = (0.3, 0.1, 0.03, 0.2, 0.01)


def lay_out_released_study(folder):
    """Write the study into `folder`, and return the arguments of `weaksound` that run it there.

    What it gave is in reports/, until a run replaces that. Only its two pages are left out.
    """
    digest = _write_audio(folder)
    assert digest == _AUDIO_DIGEST, "this is not the audio that the stored study was made from"
    with tarfile.open(_STUDY) as archive:
        archive.extractall(folder, filter="data")
    return ["run", "--cores", "1", "--configfile", "study.yaml"]


def _recordings():
    """Yield each one's path, its seconds, and the onset, label and level of its tones."""
    for label in ("dog", "gate"):
        yield f"exemplars/{label}.wav", 2.5, [(1, label, 0.3)]
    for number in range(12):
        path = f"season/{('marsh', 'wood')[number % 2]}/202405{1 + number // 2:02}_220000.WAV"
        tones = [
            (1 + 4.5 * place + number / 8, label, _LEVELS[(number + place) % len(_LEVELS)])
            for place, label in enumerate(np.roll(list(_PITCHES), number))
        ]
        yield path, _FILE_SECONDS, tones


def _write_audio(folder):
    """Return a digest of all the files."""
    digest, time = hashlib.sha256(), np.arange(round(_TONE_SECONDS * _RATE)) / _RATE
    for name, seconds, tones in _recordings():
        noise = hashlib.shake_256(name.encode()).digest(round(seconds * _RATE))
        samples = _NOISE * np.frombuffer(noise, np.int8) / 128
        for onset, label, level in tones:
            sound = level * np.sin(2 * np.pi * _PITCHES[label] * time) * np.exp(-6 * time)
            samples[round(onset * _RATE) :][: len(sound)] += sound
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, _RATE, 0, "NONE", ""))
            file.writeframes(np.round(32767 * samples).astype("<i2").tobytes())
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
