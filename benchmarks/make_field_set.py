"""Mix one-minute recordings of real events over real backgrounds, with their truth (1.4 GB).

    python benchmarks/make_field_set.py ESC10 DCASE2016 OUT --seed 0

recordings/  60 files from six sites, with events at 0 to 15 dB SNR; tags.csv keeps about half of
             their true tags, and tags_complete.csv all of them
new/         42 files whose events and backgrounds come from other source recordings
quiet/       18 files of those other backgrounds alone
unknown/     12 files with events of other classes
pairs/       6 files in which two classes always start together, at 12 dB
chorus/      2 files a class, in which it calls without a pause, at 12 dB
narrow/      a second training set, with complete tags: 8 sites, each with one 5 s background
steady/      a third, with its own new/: rain or an engine lasts 20 to 60 s, beside sparse events

Beside each folder, a DCASE table of the same name lists its events.
"""

import argparse
import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import soundfile

from field_sounds import RATE, SECONDS, Array, Named, Sources, add, background, event_of, pick

_SLOTS, _SLOT_SECONDS = 8, 7.5
Event: TypeAlias = tuple[float, float, str]
Tagged: TypeAlias = tuple[str, list[str], str]
"""A file's name, its classes and its site."""


class Scene(NamedTuple):
    """One recording."""

    site: str
    number: int
    samples: Array
    events: list[Event]


class Mixer:
    """Draws the scenes of each folder, from one stream of random numbers."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def sparse(
        self,
        sites: Named,
        takes: int,
        events: Named,
        *,
        empty: float = 0.15,
        counts: tuple[int, int] = (2, 6),
    ) -> Iterator[Scene]:
        """Yield `takes` scenes a site, of which the share `empty` has no event."""
        rng = self._rng
        for site, paths in sites.items():
            for take in range(takes):
                mix, heard = background(paths, rng), []
                count = 0 if rng.random() < empty else rng.integers(*counts)
                for slot in sorted(rng.choice(_SLOTS, count, replace=False)):
                    label = pick(list(events), rng)
                    event = event_of(pick(events[label], rng))
                    delay = rng.uniform(0, _SLOT_SECONDS - 0.1 - len(event) / RATE)
                    times = add(mix, event, slot * _SLOT_SECONDS + delay, rng.uniform(0, 15))
                    heard.append((*times, label))
                yield Scene(site, take, mix, heard)

    def pairs(self, sites: Named, events: Named) -> Iterator[Scene]:
        """Yield a scene a site, in which two classes start together in every slot."""
        for number, (site, paths) in enumerate(sites.items()):
            mix, heard = background(paths, self._rng), []
            for slot in range(_SLOTS):
                for label in map(str, self._rng.choice(list(events), 2, replace=False)):
                    event = event_of(pick(events[label], self._rng))
                    heard.append((*add(mix, event, slot * _SLOT_SECONDS + 1, 12), label))
            yield Scene(site, number, mix, heard)

    def chorus(self, sites: Named, events: Named) -> Iterator[Scene]:
        """Yield two scenes a class, in which it calls from start to end."""
        for number, label in enumerate([*events] * 2):
            site = pick(list(sites), self._rng)
            mix, seconds = background(sites[site], self._rng), 0.0
            while seconds < SECONDS - 0.5:
                _, seconds = add(mix, event_of(pick(events[label], self._rng)), seconds, 12)
            yield Scene(site, number, mix, [(0, SECONDS, label)])

    def narrow(self, sites: Named, events: Named) -> Iterator[Scene]:
        """Yield six scenes for each of eight sites, whose background is a single clip."""
        clips = [clip for paths in sites.values() for clip in paths]
        for site, clip in enumerate(self._rng.choice(len(clips), 8, replace=False)):
            for take in range(6):
                mix = background([clips[clip]], self._rng)
                heard = self._scatter(mix, events, int(self._rng.integers(5)), (0, 15))
                yield Scene(f"site{site}", 6 * site + take, mix, heard)

    def steady(self, sites: Named, events: Named, lasting: Named, count: int) -> Iterator[Scene]:
        """Yield scenes by the sea: a third with rain, and a third with an engine, at 10 dB."""
        rng, seas = self._rng, [paths for site, paths in sites.items() if site.startswith("sea")]
        for number in range(count):
            mix = background(pick(seas, rng), rng)
            heard = self._scatter(mix, events, int(rng.integers(4)), (10, 20))
            if label := ("", "rain", "engine")[number % 3]:
                seconds = int(rng.integers(20, SECONDS + 1))
                onset = int(rng.integers(SECONDS - seconds + 1))
                sound = background([pick(lasting[label], rng)], rng)[: seconds * RATE]
                heard.append((*add(mix, sound, onset, 10), label))
            yield Scene(f"site{number % 8}", number, mix, heard)

    def _scatter(
        self, mix: Array, events: Named, count: int, snr_db: tuple[float, float]
    ) -> list[Event]:
        slots = self._rng.choice(_SLOTS, count, replace=False)
        labels, heard = [pick(list(events), self._rng) for _ in slots], []
        for slot, label in zip(slots, labels, strict=True):
            event, level = event_of(pick(events[label], self._rng)), self._rng.uniform(*snr_db)
            heard.append((*add(mix, event, slot * _SLOT_SECONDS + 1, level), label))
        return heard


def write_scenes(folder: Path, scenes: Iterable[Scene]) -> list[Tagged]:
    """Write the audio and the table of its events. A file with none has an empty row."""
    folder.mkdir(parents=True)
    rows: list[Sequence[object]] = [("filename", "onset", "offset", "event_label")]
    tags = []
    for site, number, samples, events in scenes:
        name = f"{site}_{number:02d}.wav"
        soundfile.write(folder / name, samples.clip(-1, 1), RATE, "PCM_16")
        rows += [(name, *event) for event in sorted(events)] or [(name, "", "", "")]
        tags.append((name, sorted({label for _, _, label in events}), site))
    with folder.with_suffix(".tsv").open("w", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(rows)
    return tags


def write_tags(path: Path, tags: list[Tagged]) -> None:
    """Write a table of tags, with each site as a group."""
    rows = [(name, ",".join(classes), site) for name, classes, site in tags]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("filename", "tags", "group"), *rows])


def make_field_set(sources: Sources, out: Path, seed: int) -> None:
    """Write all folders of one set."""
    mixer = Mixer(rng := np.random.default_rng(seed))
    known, unseen = sources.sites({"A": 1, "B": 2}), sources.sites({"X": 4, "Y": 5})
    learned, tested = sources.events(test=False), sources.events(test=True)

    complete = write_scenes(out / "recordings", mixer.sparse(known, 10, learned))
    half = [(name, [c for c in own if rng.random() < 0.5], site) for name, own, site in complete]
    write_tags(out / "tags_complete.csv", complete)
    write_tags(out / "tags.csv", half)

    write_scenes(out / "new", mixer.sparse(unseen, 7, tested))
    write_scenes(out / "quiet", mixer.sparse(unseen, 3, tested, empty=1))
    others = sources.unknown_events()
    write_scenes(out / "unknown", mixer.sparse(unseen, 2, others, empty=0, counts=(4, 7)))
    write_scenes(out / "pairs", mixer.pairs(unseen, tested))
    write_scenes(out / "chorus", mixer.chorus(unseen, tested))
    narrow = mixer.narrow(sources.sites({"A": 1, "B": 2, "C": 3}), learned)
    for name, scenes in (("narrow", narrow), ("steady", _steady(mixer, sources, test=False))):
        write_tags(out / name / "tags.csv", write_scenes(out / name / "recordings", scenes))
    write_scenes(out / "steady/new", _steady(mixer, sources, test=True))


def _steady(mixer: Mixer, sources: Sources, *, test: bool) -> Iterator[Scene]:
    folds = (4, 5) if test else (1, 2, 3)
    sites = sources.sites({str(fold): fold for fold in folds})
    events = {label: sources.events(test=test)[label] for label in ("baby", "phone")}
    lasting = {"rain": sources.esc("Rain", folds), "engine": sources.esc("Helicopter", folds)}
    return mixer.steady(sites, events, lasting, 24 if test else 48)


def main() -> None:
    """Write one set."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("esc10", "dcase2016", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    make_field_set(Sources(options.esc10, options.dcase2016), options.out, options.seed)


if __name__ == "__main__":
    main()
