"""What the timing of a model learns from."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from weaksound.core.candidates import Candidates
from weaksound.core.clips import Array
from weaksound.detector.timing.passages import Passage, Spectrogram
from weaksound.detector.timing.steps import Steps


class Example(NamedTuple):
    """A recording, or a stretch of one, with the model's held-out scores of it."""

    path: Path
    steps: Steps
    tags: Array
    truth: Candidates | None
    """All of its events; None if they are not known."""
    unit: int
    """Examples with the same number belong on one side of a split."""


def passages_of(
    examples: Sequence[Example],
    spectrogram: Spectrogram,
    is_wanted: Callable[[Example, float, float], bool],
) -> Iterator[tuple[Example, Passage]]:
    """Yield the wanted passages of the examples. Each recording is decoded once."""
    for path, of_path in groupby(sorted(examples, key=_path_of), _path_of):
        alike = list(of_path)

        def any_wants(start: float, end: float, alike: list[Example] = alike) -> bool:
            return any(e.steps.covers(start, end) and is_wanted(e, start, end) for e in alike)

        for whole in spectrogram.passages(path, any_wants):
            for example in alike:
                if passage := whole.within(example.steps.start, example.steps.end):
                    yield example, passage


def _path_of(example: Example) -> Path:
    return example.path
