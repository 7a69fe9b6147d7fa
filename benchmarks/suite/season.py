"""75 minutes of NIPS4Bplus and ESC-10 clips end to end, in which two species are rare."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile
import soxr

from field_sounds import Array
from suite.recordings import Event, Recording, Trial, classes_of, kept_audio, read_timed, shuffled

_RATE, _SECONDS, _FILES = 32_000, 60, 75
_LEVEL, _FADE_SAMPLES = 0.01, 320
_CLIPS_OF_A_SPECIES = 10


def season(trial: Trial) -> tuple[list[Recording], list[Recording]]:
    """Return the season's files, and a further clip of each species as its exemplar.

    Tuning uses only the training part of NIPS4Bplus, and folds 1 to 3 of ESC-10.
    """
    folder, rng = trial.corpora / "nips4bplus", trial.rng("season")
    birds, train = (
        read_timed(folder / name, folder / "audio") for name in ("events.tsv", "train.tsv")
    )
    songs = [name for name in trial.classes_among(classes_of(train)) if name.endswith("_song")]
    others = sorted((trial.corpora / "esc10").glob("*/*.ogg"))
    if not trial.is_final:
        in_training = {clip.path for clip in train}
        birds = [clip for clip in birds if clip.path in in_training]
        others = [path for path in others if int(path.name[0]) <= 3]

    species = shuffled(songs, rng)[:2]
    while any(set(species) <= set(clip.tags) for clip in birds):
        species = shuffled(songs, rng)[:2]
    exemplars, targets = [], []
    for name in species:
        clips = shuffled([clip for clip in birds if name in clip.tags], rng)
        # As a person would, take the clip with least else in it.
        best = min(clips, key=lambda clip: sum(event.label != name for event in clip.events))
        exemplars.append((_load(best.path), best.of_classes([name]).events, name))
        targets += [clip.of_classes([name]) for clip in clips if clip != best][:_CLIPS_OF_A_SPECIES]
    # The first six letters name the species, whose calls are left out too.
    kin = tuple(name[:6] for name in species)
    others += [clip.path for clip in birds if not any(tag.startswith(kin) for tag in clip.tags)]
    return (
        kept_audio(trial.folder("season"), _RATE, _files(targets, shuffled(others, rng), rng)),
        kept_audio(trial.folder("season_exemplars"), _RATE, exemplars),
    )


def _files(
    targets: list[Recording], others: list[Path], rng: np.random.Generator
) -> Iterator[tuple[Array, list[Event], str]]:
    fillers, length = cycle(others), _SECONDS * _RATE
    for number, target in enumerate(shuffled([*targets, *[None] * (_FILES - len(targets))], rng)):
        mix, events, start = rng.normal(0, _LEVEL / 30, length), list[Event](), 0
        earliest = rng.uniform(0, _SECONDS - 12) * _RATE
        while start < length:
            if target and not events and start >= earliest:
                path, at = target.path, start / _RATE
                events = [
                    Event(at + onset, at + offset, label) for onset, offset, label in target.events
                ]
            else:
                path = next(fillers)
            samples = _load(path) * rng.uniform(0.5, 2)
            ramp = np.minimum(1, np.arange(len(samples)) / _FADE_SAMPLES)
            mix[start : start + len(samples)] += (samples * ramp * ramp[::-1])[: length - start]
            start += len(samples)
        yield mix, events, str(number)


def _load(path: Path) -> Array:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    mono = soxr.resample(samples.mean(axis=1), rate, _RATE)
    return np.asarray(mono * _LEVEL / (mono.std() + 1e-9))
