"""Reading what a search learns from: the judged moments, and a sample of all the audio."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from weaksound.core.clips import Array
from weaksound.core.errors import InputError
from weaksound.detector.search import tuning
from weaksound.detector.search.audio import Recording
from weaksound.detector.search.evidence import Background, Sound
from weaksound.detector.search.known import Known
from weaksound.labels.facts import VERDICT_SECONDS, Verdict, verdicts_within

_BACKGROUND_ROWS, _STRETCH_ROWS = 20_000, 24
_CONTEXT_SECONDS = 20
"""To either side. A step's score depends on no more than this."""


class Judged(NamedTuple):
    """A verdict, with the audio that it is about."""

    known: Known
    sound: Sound
    context: Array
    """The vectors around it, of which `rows` are its own."""
    rows: slice


class Gathered:
    """Takes what it needs from each recording as that passes by.

    The background is drawn evenly from the `sampled` paths.
    """

    def __init__(self, sampled: Collection[str]) -> None:
        self.judged: dict[str, list[Judged]] = defaultdict(list)
        self._sampled, self._hop = set(sampled), 0.0
        self._stretches: list[Array] = []
        self._heard: dict[str, list[int]] = defaultdict(list)
        self._count = 0

    def add(
        self,
        recordings: Iterable[Recording],
        verdicts: Mapping[str, Iterable[Verdict]],
        *,
        samples: bool,
    ) -> set[str]:
        """Read each path's `verdicts`, and perhaps sample it. Return the paths that passed."""
        paths = set()
        for recording in recordings:
            own = verdicts_within(
                verdicts.get(recording.path, ()), recording.file, recording.seconds
            )
            for verdict in own:
                self.judged[verdict.label].append(_judged(recording, verdict))
            if samples and recording.path in self._sampled:
                self._sample(recording, own)
            paths.add(recording.path)
        return paths

    def background(self) -> Background:
        """Return the sample."""
        if not self._count:
            raise InputError("There is nothing to search: every recording is silent or unreadable")
        return Background(np.concatenate(self._stretches), self._hop)

    def is_unheard(self, label: str) -> Array:
        """Return which rows of the background no verdict on a class is about."""
        return np.isin(np.arange(self._count), self._heard[label], invert=True)

    def _sample(self, recording: Recording, verdicts: Iterable[Verdict]) -> None:
        length, self._hop = len(recording.vectors), recording.grid.step
        count = max(1, _BACKGROUND_ROWS // (_STRETCH_ROWS * len(self._sampled)))
        if count * _STRETCH_ROWS >= length:
            stretches = [slice(0, length)]
        else:
            starts = (np.arange(count) + 0.5) * length / count - _STRETCH_ROWS / 2
            stretches = [slice(start, start + _STRETCH_ROWS) for start in starts.astype(int)]
        vectors = np.concatenate([recording.read(rows) for rows in stretches])
        is_sound = vectors.any(axis=1)
        numbers = np.concatenate([np.arange(own.start, own.stop) for own in stretches])[is_sound]
        for verdict in verdicts:
            rows = _rows_of(recording, verdict._replace(present=True))
            is_heard = (numbers >= rows.start) & (numbers < rows.stop)
            self._heard[verdict.label] += (self._count + np.flatnonzero(is_heard)).tolist()
        self._stretches.append(vectors[is_sound])
        self._count += len(numbers)


def _judged(recording: Recording, verdict: Verdict) -> Judged:
    rows = _rows_of(recording, verdict)
    around = recording.rows_around(
        verdict.onset - _CONTEXT_SECONDS, verdict.offset + _CONTEXT_SECONDS
    )
    context, own = (
        recording.read(around),
        slice(rows.start - around.start, rows.stop - around.start),
    )
    sound = Sound(context[own], verdict.present, recording.file)
    known = recording.known(verdict.label, verdict.present, verdict.onset, verdict.offset)
    return Judged(known, sound, context, own)


def _rows_of(recording: Recording, verdict: Verdict) -> slice:
    # A sound may reach beyond the box that it was heard in, but a no holds only within the box.
    if verdict.offset > verdict.onset:
        margin = recording.grid.step / 2
    else:
        margin = tuning.SOUND_SECONDS / 2 if verdict.present else VERDICT_SECONDS
    return recording.rows_around(verdict.onset - margin, verdict.offset + margin)
