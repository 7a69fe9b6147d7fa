"""Recordings with their truth, and the parts into which the suite's data are split."""

import csv
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import soundfile

from field_sounds import Array

_T = TypeVar("_T")


class Event(NamedTuple):
    """A sound of one class, in seconds."""

    onset: float
    offset: float
    label: str


@dataclass(frozen=True)
class Recording:
    """A file, and all that is true of it."""

    path: Path
    tags: tuple[str, ...]
    events: tuple[Event, ...] = ()
    group: str = ""

    def of_classes(self, classes: Sequence[str]) -> "Recording":
        """Return it as if no other class had been marked."""
        return replace(
            self,
            tags=tuple(tag for tag in self.tags if tag in classes),
            events=tuple(event for event in self.events if event.label in classes),
        )


class Trial(NamedTuple):
    """Which data a row of the suite is measured on."""

    corpora: Path
    scratch: Path
    is_final: bool
    """Whether they are the part that is kept for the end, which must tune nothing."""
    seed: int

    def folder(self, name: str) -> Path:
        """Return where a set that is mixed for this trial is kept."""
        return (
            self.scratch
            / "audio"
            / ("final" if self.is_final else "tuning")
            / f"{self.seed}/{name}"
        )

    def rng(self, name: str) -> np.random.Generator:
        """Return random numbers that no other set's draws disturb."""
        return np.random.default_rng([self.is_final, self.seed, *name.encode()])

    def classes_among(self, names: Iterable[str]) -> list[str]:
        """Return every third name if the trial is final, and otherwise the other two thirds."""
        return [
            name for place, name in enumerate(sorted(names)) if (place % 3 == 1) == self.is_final
        ]


def shuffled(items: Sequence[_T], rng: np.random.Generator) -> list[_T]:
    """Return them in a random order."""
    return [items[place] for place in rng.permutation(len(items))]


def read_timed(table: Path, audio: Path) -> list[Recording]:
    """Read a DCASE table, which may have a column of groups."""
    events: dict[tuple[str, str], list[Event]] = {}
    with table.open(newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            of_file = events.setdefault((row["filename"], row.get("group", row["filename"])), [])
            if row["event_label"]:
                of_file.append(Event(float(row["onset"]), float(row["offset"]), row["event_label"]))
    return [
        Recording(audio / name, tuple(sorted({e.label for e in heard})), tuple(heard), group)
        for (name, group), heard in events.items()
    ]


def read_tagged(table: Path, audio: Path) -> list[Recording]:
    """Read a table of tags and groups."""
    with table.open(newline="") as file:
        return [
            Recording(
                audio / row["filename"],
                tuple(filter(None, row["tags"].split(","))),
                (),
                row["group"],
            )
            for row in csv.DictReader(file)
        ]


def write_timed(table: Path, recordings: Sequence[Recording]) -> None:
    """Undo `read_timed`."""
    rows: list[Sequence[object]] = [("filename", "onset", "offset", "event_label", "group")]
    for recording in recordings:
        events: Sequence[Sequence[object]] = recording.events or [("", "", "")]
        rows += [(recording.path.name, *event, recording.group) for event in events]
    with table.open("w", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(rows)


def kept_audio(
    folder: Path, rate: int, sounds: Iterable[tuple[Array, Sequence[Event], str]]
) -> list[Recording]:
    """Write each sound's samples, events and group, unless the folder is whole already."""
    table = folder / "truth.tsv"
    if not table.exists():
        folder.mkdir(parents=True, exist_ok=True)
        written = []
        for number, (samples, events, group) in enumerate(sounds):
            path = folder / f"{number:04}.wav"
            soundfile.write(path, samples.clip(-1, 1), rate, "PCM_16")
            written.append(Recording(path, (), tuple(sorted(events)), group))
        write_timed(table, written)
    return read_timed(table, folder)


def natural_parts(trial: Trial, corpus: str) -> tuple[list[Recording], list[Recording]]:
    """Return what to learn from and what to measure on.

    In tuning, both come from the corpus's training part, of whose groups a third measure.
    """
    folder = trial.corpora / corpus
    if corpus == "turaco":
        train, test = (
            read_tagged(folder / f"{part}_tags.csv", folder / "audio") for part in ("train", "test")
        )
    else:
        train, test = (
            read_timed(folder / f"{part}.tsv", folder / "audio") for part in ("train", "test")
        )
    if trial.is_final:
        return train, test
    # Three seeds in turn share one order, so that between them they measure on every group.
    order = trial._replace(seed=trial.seed // 3).rng(corpus)
    groups = shuffled(sorted({each.group for each in train}), order)
    tagged = Counter(each.group for each in train if each.tags)
    aside = set(sorted(groups, key=lambda group: tagged[group] > 0)[trial.seed % 3 :: 3])
    return [each for each in train if each.group not in aside], [
        each for each in train if each.group in aside
    ]


def classes_of(recordings: Iterable[Recording]) -> list[str]:
    """Return the names of all their tags."""
    return sorted({tag for recording in recordings for tag in recording.tags})
