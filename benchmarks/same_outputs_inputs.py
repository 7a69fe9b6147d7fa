"""The recordings and answers of `same_outputs.py`.

Answers follow from the truth alone, never from a checkout's questions, so all get the same files.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import soundfile
import soxr
from numpy.typing import NDArray

RATE = 16_000
CLASSES = ("cough", "knock", "phone")
_LONGEST_EVENT, _SLOT_SECONDS = 1.2, 2
_EVENT_LEVELS, _BACKGROUND_LEVEL = (0.005, 0.05), 0.005
"""Some events are as faint as the background, so that a model is unsure of them."""


def _read(path: Path) -> NDArray[Any]:
    samples, rate = soundfile.read(path, always_2d=True)
    return np.asarray(soxr.resample(samples.mean(axis=1), rate, RATE))


def _event(corpora: Path, label: str, take: int) -> NDArray[Any]:
    samples = _read(sorted((corpora / "dcase2016").glob(f"{label}*.wav"))[take])
    loud = np.flatnonzero(np.abs(samples) > 0.1 * np.abs(samples).max())
    samples = samples[loud[0] : loud[-1]][: round(_LONGEST_EVENT * RATE)]
    return np.asarray(samples / samples.std())


def _background(corpora: Path, seconds: float, rng: np.random.Generator) -> NDArray[Any]:
    rains = sorted((corpora / "esc10").glob("*Rain/*.ogg"))
    samples = np.resize(_read(rains[rng.integers(len(rains))]), round(seconds * RATE))
    return np.asarray(_BACKGROUND_LEVEL * samples / samples.std())


def _write(path: Path, samples: NDArray[Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples.clip(-1, 1), RATE, "PCM_16", format="WAV")


def write_recordings(
    corpora: Path, folder: Path, names: Sequence[str], *, seconds: int, events: int, seed: int
) -> pd.DataFrame:
    """Mix office events into rain, and return them in DCASE's columns."""
    rng, rows = np.random.default_rng(seed), []
    for name in names:
        samples = _background(corpora, seconds, rng)
        labels = rng.choice(CLASSES, 2, replace=False)
        for slot in sorted(rng.choice(seconds // _SLOT_SECONDS, events, replace=False)):
            label = str(rng.choice(labels))
            sound = _event(corpora, label, int(rng.integers(1, 20))) * rng.uniform(*_EVENT_LEVELS)
            onset = round(float(slot * _SLOT_SECONDS + rng.uniform(0.1, 0.7)), 2)
            samples[round(onset * RATE) :][: len(sound)] += sound
            rows.append((name, onset, round(onset + len(sound) / RATE, 2), label))
        _write(folder / name, samples)
    return pd.DataFrame(rows, columns=["filename", "onset", "offset", "event_label"])


def write_exemplars(corpora: Path, folder: Path, labels: Sequence[str]) -> None:
    """Write a take of each class that no recording has."""
    for label in labels:
        samples, sound = (
            _background(corpora, 3, np.random.default_rng(0)),
            _event(corpora, label, 0),
        )
        samples[RATE:][: len(sound)] += max(_EVENT_LEVELS) * sound
        _write(folder / f"{label}.wav", samples)


def season_names(days: int) -> list[str]:
    """Return the paths of two sites' recordings, as an AudioMoth names them."""
    return [
        f"{site}/202405{day:02}_{time}.WAV"
        for day in range(1, days + 1)
        for site in ("marsh", "wood")
        for time in ("055950", "220000")
    ]


def verdicts_on(events: pd.DataFrame, labels: Sequence[str]) -> pd.DataFrame:
    """Say of the middle of each event whether it is each class. Every other yes has edges."""
    rows = []
    for number, (name, onset, offset, true_label) in enumerate(events.to_numpy()):
        for label in labels:
            is_heard = label == true_label
            edges = (onset, offset) if is_heard and number % 2 else (None, None)
            middle = round((onset + offset) / 2, 2)
            rows.append((name, label, middle, "yes" if is_heard else "no", *edges))
    return pd.DataFrame(
        rows, columns=["filename", "class", "seconds", "present", "onset", "offset"]
    )


def answers_on_every_second(
    events: pd.DataFrame, labels: Sequence[str], seconds: int
) -> pd.DataFrame:
    """Answer whatever an audit may draw, since an answer counts for half a second to each side."""
    rows = []
    for name, in_file in events.groupby("filename"):
        for label in labels:
            spans = in_file[in_file["event_label"] == label]
            for start in range(seconds):
                is_heard = ((spans["onset"] < start + 1) & (spans["offset"] > start)).any()
                rows.append((name, label, start + 0.5, "yes" if is_heard else "no"))
    return pd.DataFrame(rows, columns=["filename", "class", "seconds", "present"])
