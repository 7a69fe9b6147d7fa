"""The suite's sets that are mixed from DCASE 2016 and ESC-10, with classes that the seed draws."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import soundfile

from field_sounds import RATE, Array, Named, Sources, event_of, pick
from make_field_set import Mixer, Scene
from suite.recordings import Event, Recording, Trial, kept_audio, shuffled

_OF_ESC = {
    "baby": "Baby", "chainsaw": "Chainsaw", "clock": "Clock", "dog": "Dog",
    "helicopter": "Helicopter", "rooster": "Rooster", "sneeze": "sneeze",
}  # fmt: skip
_OF_DCASE = (
    "clearthroat", "cough", "doorslam", "drawer", "keyboard", "keysDrop",
    "knock", "laughter", "pageturn", "phone", "speech",
)  # fmt: skip
EVENT_CLASSES = sorted([*_OF_ESC, *_OF_DCASE])
"""All that the two corpora have, but for rain, sea and fire, which are the backgrounds."""
_OVERLAID_SEGMENTS, _OVERLAID_SECONDS = 600, 2


class FieldSet:
    """The folders of make_field_set.py, each of which is mixed when it is first asked for.

    New sites have backgrounds from other folds of ESC-10, and tuning never hears folds 4 and 5.
    """

    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        self._sources = Sources(trial.corpora / "esc10", trial.corpora / "dcase2016")
        drawn = shuffled(trial.classes_among(EVENT_CLASSES), trial.rng("classes"))
        self.classes = sorted(drawn[:5])
        self._strangers = (
            trial._replace(is_final=False).classes_among(EVENT_CLASSES)
            if trial.is_final
            else drawn[5:]
        )
        self._new_folds = [4, 5] if trial.is_final else [1 + trial.seed % 3]
        self._known_folds = [fold for fold in (1, 2, 3) if fold not in self._new_folds][:2]

    def half_tagged(self) -> list[Recording]:
        """Return 60 files from six sites, with about half of their tags and no times."""
        complete = self.folder("recordings")
        rng = self._trial.rng("tags")
        return [
            replace(each, tags=tuple(tag for tag in each.tags if rng.random() < 0.5), events=())
            for each in complete
        ]

    def excerpts(self, *, zeros: float) -> list[Recording]:
        """Return events of new/ as a triggered recorder keeps them: with a second to either side.

        Before and after that come `zeros` seconds of digital silence.
        """

        def sounds() -> Iterator[tuple[Array, Sequence[Event], str]]:
            events = [(each, event) for each in self.folder("new") for event in each.events]
            for recording, (onset, offset, label) in events[:40]:
                start, end = max(0, onset - 1), offset + 1
                samples, _ = soundfile.read(
                    recording.path, start=round(start * RATE), stop=round(end * RATE)
                )
                event = Event(zeros + onset - start, zeros + offset - start, label)
                yield np.pad(samples, round(zeros * RATE)), [event], recording.group

        return kept_audio(self._trial.folder(f"zeros{zeros:g}"), RATE, sounds())

    def folder(self, name: str) -> list[Recording]:
        """Return the files of one scene, with their truth."""
        sounds = (
            (scene.samples, [Event(*event) for event in scene.events], scene.site)
            for scene in self._scenes(name)
        )
        return kept_audio(self._trial.folder(name), RATE, sounds)

    def _scenes(self, name: str) -> Iterator[Scene]:
        mixer, sources = Mixer(self._trial.rng(name)), self._sources
        is_test = name not in ("recordings", "narrow", "steady")
        folds = self._new_folds if is_test else self._known_folds
        sites = sources.sites({str(fold): fold for fold in folds})
        events = takes_of(sources, self.classes, test=is_test)
        files = {"recordings": 60, "new": 36, "archive": 24, "quiet": 12, "unknown": 6}
        takes = files.get(name, 0) // len(sites)
        if name in ("recordings", "new", "archive"):
            yield from mixer.sparse(sites, takes, events)
        elif name == "quiet":
            yield from mixer.sparse(sites, takes, events, empty=1)
        elif name == "unknown":
            strangers = takes_of(sources, self._strangers, test=True)
            yield from mixer.sparse(sites, takes, strangers, empty=0, counts=(4, 7))
        elif name == "pairs":
            for _ in range(6 // len(sites)):
                yield from mixer.pairs(sites, events)
        elif name == "chorus":
            yield from islice(mixer.chorus(sites, events), len(events))
        elif name == "narrow":
            yield from mixer.narrow(sites, events)
        else:
            engine = "Chainsaw" if self._trial.is_final else "Helicopter"
            lasting = {"rain": sources.esc("Rain", folds), "engine": sources.esc(engine, folds)}
            brief = [label for label in self.classes if label not in ("chainsaw", "helicopter")]
            events = {label: events[label] for label in brief[:2]}
            yield from mixer.steady(sites, events, lasting, 12 if is_test else 36)


def takes_of(sources: Sources, classes: Iterable[str], *, test: bool) -> Named:
    """Return each class's source recordings, for training or for testing."""
    folds = (4, 5) if test else (1, 2, 3)
    return {
        name: sources.esc(_OF_ESC[name], folds)
        if name in _OF_ESC
        else sources.dcase(name, test=test)
        for name in classes
    }


def overlaid(trial: Trial) -> tuple[list[Recording], list[Recording], list[Recording]]:
    """Return the paper's hardest task: segments, an exemplar of each class, and isolated events.

    In a segment five events begin together, and one of them is tagged.
    """
    sources, rng = (
        Sources(trial.corpora / "esc10", trial.corpora / "dcase2016"),
        trial.rng("overlaid"),
    )
    classes = EVENT_CLASSES if trial.is_final else trial.classes_among(EVENT_CLASSES)
    learned, tested = (takes_of(sources, classes, test=test) for test in (False, True))

    def mixed(
        takes: Named, groups: Iterable[list[str]]
    ) -> Iterator[tuple[Array, list[Event], str]]:
        for number, labels in enumerate(groups):
            events = [
                event_of(pick(takes[label], rng))[: _OVERLAID_SECONDS * RATE] for label in labels
            ]
            mix = np.zeros(max(map(len, events)), np.float32)
            for event in events:
                mix[: len(event)] += event
            yield mix, [Event(0, len(mix) / RATE, labels[0])], str(number)

    fives = (shuffled(classes, rng)[:5] for _ in range(_OVERLAID_SEGMENTS))
    alone = (
        sound
        for label in classes
        for take in tested[label]
        for sound in mixed({label: [take]}, [[label]])
    )
    return (
        kept_audio(trial.folder("overlaid"), RATE, mixed(learned, fives)),
        kept_audio(
            trial.folder("overlaid_exemplars"), RATE, mixed(learned, ([label] for label in classes))
        ),
        kept_audio(trial._replace(seed=0).folder("isolated"), RATE, alone),
    )


def esc10(trial: Trial) -> tuple[list[Recording], list[Recording]]:
    """Return the clips to learn from, and those of one official fold. Tuning has folds 1 to 3."""
    last, tested = (5, 4 + trial.seed % 2) if trial.is_final else (3, 1 + trial.seed % 3)
    parts: tuple[list[Recording], list[Recording]] = [], []
    for path in sorted((trial.corpora / "esc10").glob("*/*.ogg")):
        fold, source, _ = path.stem.split("-")
        if int(fold) <= last:
            parts[int(fold) == tested].append(Recording(path, (path.parent.name,), (), source))
    return parts
