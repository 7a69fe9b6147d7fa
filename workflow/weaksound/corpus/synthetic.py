"""A made-up household of 20 sounds, for the demo and the tests.

Neighbouring classes are meant to be confusable, and every take differs in pitch, timing, colour
and level. No result on it says anything about real recordings.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from weaksound.audio.wav_writing import write_wav
from weaksound.core.clips import Array
from weaksound.core.seeds import derive_rng

SAMPLE_RATE = 44_100
_NOISE_FLOOR = 0.001


def _vary(rng: Generator, value: float, spread: float = 0.2) -> float:
    return value * float(np.exp(rng.normal(0, spread)))


def _clock(seconds: float) -> Array:
    return np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE


def _noise(rng: Generator, samples: int, centre: float, octaves: float) -> Array:
    """Return unit-variance noise with a bell-shaped spectrum on a log axis."""
    hertz = np.fft.rfftfreq(samples, 1 / SAMPLE_RATE) + 1
    bell = np.exp(-0.5 * (np.log2(hertz / centre) / octaves) ** 2)
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(samples)) * bell, samples)
    return np.asarray(noise / noise.std())


def _strike(rng: Generator, modes: Array, ring: float) -> Array:
    time = _clock(4 * ring)
    body = sum(
        _vary(rng, 1, 0.5) * np.sin(2 * np.pi * mode * time + rng.uniform(0, 7)) for mode in modes
    )
    click = _noise(rng, len(time), modes[-1], 1.2) * np.exp(-time / 0.006)
    return np.asarray(body * np.exp(-time / ring) + click)


def _repeat(sounds: list[Array], starts: Array) -> Array:
    onsets = (starts * SAMPLE_RATE).astype(int)
    result = np.zeros(onsets.max() + max(map(len, sounds)))
    for sound, onset in zip(sounds, onsets, strict=True):
        result[onset : onset + len(sound)] += sound
    return result


def _impact(rng: Generator, *, modes: tuple[float, ...], ring: float, hits: int = 1) -> Array:
    pitch, ring = np.array(modes) * _vary(rng, 1, 0.06), _vary(rng, ring)
    strikes = [_strike(rng, pitch, ring) * _vary(rng, 1) for _ in range(hits)]
    return _repeat(strikes, np.arange(hits) * _vary(rng, 0.13))


def _beep(rng: Generator, *, pitch: float, length: float, beeps: int, buzz: float) -> Array:
    time, pitch = _clock(_vary(rng, length, 0.15)), _vary(rng, pitch, 0.04)
    tone = sum(_vary(rng, buzz**k) * np.sin(2 * np.pi * (k + 1) * pitch * time) for k in range(5))
    ramp = np.minimum(1, np.minimum(time, time[::-1]) / 0.008)
    return _repeat([tone * ramp] * beeps, np.arange(beeps) * time[-1] * _vary(rng, 1.6, 0.1))


def _rub(rng: Generator, *, centre: float, rate: float, length: float) -> Array:
    time = _clock(_vary(rng, length))
    phase = _vary(rng, rate) * time * (1 + rng.uniform(-0.2, 0.2) * time / time[-1])
    grain = 0.15 + np.sin(np.pi * phase) ** 4
    swell = np.sin(np.pi * time / time[-1]).clip(0) ** 0.5
    return np.asarray(_noise(rng, len(time), _vary(rng, centre), 0.7) * grain * swell)


def _hiss(rng: Generator, *, centre: float, octaves: float, length: float) -> Array:
    time = _clock(_vary(rng, length))
    envelope = np.minimum(1, time / _vary(rng, 0.03)) * np.minimum(1, time[::-1] / _vary(rng, 0.1))
    return np.asarray(_noise(rng, len(time), _vary(rng, centre, 0.12), octaves) * envelope)


def _rattle(rng: Generator, *, pitch: float, ring: float, hits: int, length: float) -> Array:
    modes = np.array([1, 1.6, 2.3]) * _vary(rng, pitch, 0.1)
    count = 2 + int(rng.poisson(hits))
    strikes = [
        _strike(rng, modes * _vary(rng, 1, 0.1), ring) * _vary(rng, 1, 0.5) for _ in range(count)
    ]
    starts = rng.uniform(0, _vary(rng, length), count)
    return _repeat(strikes, starts - starts.min())


CLASSES: dict[str, Callable[[Generator], Array]] = {
    "door_slam": partial(_impact, modes=(340, 520, 900), ring=0.07),
    "cupboard": partial(_impact, modes=(420, 640, 1150), ring=0.05),
    "knock": partial(_impact, modes=(480, 790, 1300), ring=0.02, hits=3),
    "glass": partial(_impact, modes=(2600, 5900, 9800), ring=0.1),
    "plate": partial(_impact, modes=(2100, 4600, 7700), ring=0.06),
    "switch": partial(_impact, modes=(1800, 3900, 6100), ring=0.008, hits=2),
    "microwave": partial(_beep, pitch=2000, length=0.12, beeps=3, buzz=0.2),
    "oven_timer": partial(_beep, pitch=2250, length=0.07, beeps=4, buzz=0.3),
    "fridge_alarm": partial(_beep, pitch=1000, length=0.2, beeps=2, buzz=0.3),
    "buzzer": partial(_beep, pitch=440, length=0.45, beeps=1, buzz=0.8),
    "drawer": partial(_rub, centre=700, rate=22, length=0.5),
    "chair": partial(_rub, centre=950, rate=35, length=0.4),
    "zip": partial(_rub, centre=3800, rate=30, length=0.35),
    "brush": partial(_rub, centre=4500, rate=6, length=0.55),
    "tap": partial(_hiss, centre=2500, octaves=1.2, length=0.6),
    "spray": partial(_hiss, centre=9000, octaves=0.6, length=0.3),
    "steam": partial(_hiss, centre=6500, octaves=0.5, length=0.55),
    "keys": partial(_rattle, pitch=5200, ring=0.02, hits=10, length=0.35),
    "cutlery": partial(_rattle, pitch=3600, ring=0.035, hits=5, length=0.35),
    "pill_box": partial(_rattle, pitch=1500, ring=0.005, hits=18, length=0.45),
}


def synthesise(name: str, take: int) -> Array:
    """Return one take of a class. It depends on nothing else, so the corpus is a fixed one."""
    rng = derive_rng(0, "synthetic", name, take)
    sound = np.pad(CLASSES[name](rng), (int(rng.integers(200, 1200)), 1000))
    sound += rng.uniform(-0.6, 0.6) * np.roll(sound, 1)  # the microphone's position
    sound *= min(_vary(rng, 0.25, 0.4), 0.9) / np.abs(sound).max()
    return np.asarray(sound + _vary(rng, _NOISE_FLOOR) * _noise(rng, len(sound), 400, 2.5))


def write_synthetic(folder: Path, takes: int) -> None:
    """Write ``<class>/<class><take>.wav`` for every class."""
    for name in CLASSES:
        (folder / name).mkdir()
        for take in range(1, takes + 1):
            path = folder / name / f"{name}{take:03d}.wav"
            write_wav(path, synthesise(name, take), SAMPLE_RATE)
