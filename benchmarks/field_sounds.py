"""The real sounds that a field set is made of, and how they are mixed."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import soundfile
from numpy.typing import NDArray
from scipy.signal import resample_poly

Array: TypeAlias = NDArray[Any]
"""Not the library's, since the suite also runs on releases that keep that elsewhere."""

RATE, SECONDS = 44_100, 60
LONGEST_EVENT = 5 * RATE
_BACKGROUND_RMS = 0.01
_TRAINING_TAKES = 14
"""Of the twenty that each DCASE class has."""

_T = TypeVar("_T")
Named: TypeAlias = dict[str, list[Path]]
"""The source recordings of each class, or of each site."""


class Sources(NamedTuple):
    """The folders of two public corpora. No recording serves both training and testing."""

    esc10: Path
    dcase2016: Path

    def esc(self, name: str, folds: Sequence[int]) -> list[Path]:
        """Return an ESC-10 class's clips in some of its official folds."""
        clips = sorted(self.esc10.rglob(f"*{name}*/*.ogg"))
        if not clips:
            raise SystemExit(f"{self.esc10}: no ESC-10 clips of the class {name}")
        return [path for path in clips if int(path.name[0]) in folds]

    def dcase(self, name: str, *, test: bool) -> list[Path]:
        """Return a DCASE 2016 class's takes for training, or for testing."""
        takes = sorted(self.dcase2016.rglob(f"{name}[0-9]*.wav"))
        if not takes:
            raise SystemExit(f"{self.dcase2016}: no DCASE 2016 events of the class {name}")
        return takes[_TRAINING_TAKES:] if test else takes[:_TRAINING_TAKES]

    def events(self, *, test: bool) -> Named:
        """Return the five classes that models learn."""
        folds = (4, 5) if test else (1, 2, 3)
        names = {"dog": "Dog", "rooster": "Rooster", "sneeze": "sneeze", "baby": "Baby"}
        events = {label: self.esc(name, folds) for label, name in names.items()}
        return events | {"phone": self.dcase("phone", test=test)}

    def unknown_events(self) -> Named:
        """Return seven classes that no model is told of."""
        of_esc = ("Chainsaw", "Clock", "Helicopter")
        of_dcase = ("speech", "knock", "doorslam", "laughter")
        events = {name.lower(): self.esc(name, (4, 5)) for name in of_esc}
        return events | {name: self.dcase(name, test=True) for name in of_dcase}

    def sites(self, folds: dict[str, int]) -> Named:
        """Return a site of rain, of sea and of fire for each named fold."""
        return {
            f"{kind.lower()}{name}": list(filter(_never_falls_silent, self.esc(kind, [fold])))
            for kind in ("Rain", "Sea", "Fire")
            for name, fold in folds.items()
        }


def pick(items: Sequence[_T], rng: np.random.Generator) -> _T:
    """Return one of them."""
    return items[int(rng.integers(len(items)))]


def background(paths: list[Path], rng: np.random.Generator) -> Array:
    """Return a minute of cross-faded random pieces of `paths`."""
    mix, start, fade = np.zeros((SECONDS + 6) * RATE, np.float32), 0, RATE // 2
    ramp = np.sin(np.linspace(0, np.pi / 2, fade))
    while start < (SECONDS + 1) * RATE:
        source = _load(pick(paths, rng))
        length = min(int(rng.uniform(2.5, 4.5) * RATE), len(source) - 1)
        piece = (source / _rms(source))[rng.integers(len(source) - length) :][:length]
        piece[:fade] *= ramp
        piece[-fade:] *= ramp[::-1]
        mix[start : start + length] += piece
        start += length - fade
    mix = mix[fade : fade + SECONDS * RATE]
    return mix / _rms(mix) * _BACKGROUND_RMS


def event_of(path: Path) -> Array:
    """Return the span within 25 dB of the loudest 20 ms, faded, and as loud as a background."""
    samples, frame, fade = _load(path), RATE // 50, np.linspace(0, 1, 220)
    levels = _envelope(samples, frame)
    active = np.flatnonzero(levels > levels.max() * 10 ** (-25 / 20))
    span = samples[active[0] * frame : (active[-1] + 1) * frame].copy()
    span[: len(fade)] *= fade
    span[-len(fade) :] *= fade[::-1]
    return span[:LONGEST_EVENT] * (_BACKGROUND_RMS / _rms(levels[active]))


def add(mix: Array, event: Array, seconds: float, snr_db: float) -> tuple[float, float]:
    """Add `event` to `mix` in place, and return its onset and offset."""
    start = int(seconds * RATE)
    event = event[: len(mix) - start]
    mix[start : start + len(event)] += event * 10 ** (snr_db / 20)
    return round(seconds, 2), round(seconds + len(event) / RATE, 2)


@cache
def _load(path: Path) -> Array:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    mono = samples.mean(axis=1)
    return np.asarray(mono if rate == RATE else resample_poly(mono, RATE, rate), np.float32)


def _rms(samples: Array) -> float:
    return float(np.sqrt(np.mean(samples**2)) + 1e-12)


def _envelope(samples: Array, frame: int) -> Array:
    frames = samples[: len(samples) // frame * frame].reshape(-1, frame)
    return np.asarray(np.sqrt((frames**2).mean(axis=1)))


def _never_falls_silent(path: Path) -> bool:
    levels = _envelope(_load(path), RATE // 4)
    return bool(levels.min() > 0.12 * np.median(levels) > 0)
