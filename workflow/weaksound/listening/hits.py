"""Finding the moments of some recordings that are most worth a listener's answer."""

import heapq
import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit

from weaksound.core.clips import Array
from weaksound.core.storage import atomic
from weaksound.detector.scorer import Scorer
from weaksound.detector.search.audio import Recording, corpus_recordings, stored_recordings
from weaksound.detector.search.files import CorpusAudio
from weaksound.detector.search.known import Known, read_known
from weaksound.listening.hit_order import SAME_SOUND_SECONDS, worth_of
from weaksound.listening.peaks import is_peak
from weaksound.models.base import ProjectingModel
from weaksound.models.stored import StoredModel

_SILENT, _PEAK_SECONDS = 1e-12, 1
_SPARE = 4
"""A class keeps this many hits for each question, since the page spreads its questions out."""


class Hit(NamedTuple):
    """A moment that might be asked about."""

    worth: float
    path: str
    label: str
    seconds: float
    score: float
    is_searched: bool
    """Whether its class is one that no label names."""


class Hits(NamedTuple):
    """What one job has found."""

    hits: list[Hit]
    vectors: Array
    """One for each hit."""
    recordings: list[tuple[str, str, float, str]]
    """The path, file, seconds and digest of all that it has looked at."""


def find_hits(
    model: Path,
    known: Path,
    audio: CorpusAudio | tuple[str, list[Path]],
    questions: int,
    any_rate: bool,
    *,
    labelled: list[str],
    hits: Path,
) -> None:
    """Look through a corpus, or an archive's shards.

    In the corpus, and at the archive's `labelled` paths, it looks only for the searched classes.
    """
    scorer = Scorer(StoredModel.load(model))
    (linear,) = (member.model for member in scorer.model.members.values())
    assert isinstance(linear, ProjectingModel)
    best = _Best(
        scorer.model.classes, len(linear.weights.get("bias", ())), read_known(known), questions
    )
    in_corpus, seen = set(labelled), []
    if isinstance(audio, CorpusAudio):
        recordings, is_corpus = corpus_recordings(audio, linear.projection), True
    else:
        recordings, is_corpus = stored_recordings(*audio), False
    for own in recordings:
        if any_rate or own.sample_rate >= scorer.least_rate:
            steps = linear.score_vectors(own.vectors).steps
            assert steps is not None
            best.add(own, steps[0], only_searched=is_corpus or own.path in in_corpus)
            seen.append((own.path, own.file, own.seconds, own.digest))
    kept = [entry for heap in best.heaps for entry in heap]
    text = json.dumps([[hit for hit, _ in kept], seen])
    np.savez(content := io.BytesIO(), text=np.bytes_(text), vectors=[vector for _, vector in kept])
    with atomic(hits) as partial:
        partial.write_bytes(content.getvalue())


def read_hits(paths: Iterable[Path]) -> Iterator[Hits]:
    """Undo `find_hits`."""
    for path in paths:
        with np.load(path) as file:
            hits, recordings = json.loads(file["text"].item())
            yield Hits([Hit(*hit) for hit in hits], file["vectors"], recordings)


class _Best:
    """Keeps each class's best hits, with their vectors."""

    def __init__(
        self, classes: list[str], labelled: int, known: list[Known], questions: int
    ) -> None:
        self._classes, self._labelled = classes, labelled
        self._count = _SPARE * -(-questions // max(len(classes) - labelled, 1))
        # By digest, so that an answer also settles the copies of its file.
        self._known: dict[str, list[Known]] = {}
        for own in known:
            self._known.setdefault(own.digest, []).append(own)
        yeses = [sum(own.present for own in known if own.label == name) for name in classes]
        self._yeses = np.where(np.arange(len(classes)) < labelled, np.inf, yeses)
        self.heaps: list[list[tuple[Hit, Any]]] = [[] for _ in classes]
        self._floors = np.full(len(classes), -np.inf)

    def add(self, recording: Recording, steps: Array, *, only_searched: bool) -> None:
        times = np.minimum(recording.grid.centres(np.arange(len(steps))), recording.seconds)
        worth = worth_of(logit(steps.astype(float)), self._yeses)
        is_open = is_peak(steps, recording.grid.step, _PEAK_SECONDS)
        is_open &= (steps > _SILENT) & (worth > self._floors)
        is_open[:, : self._labelled] &= not only_searched
        for own in self._known.get(recording.digest, ()):
            distances = np.maximum(own.onset - times, times - own.offset)
            is_open[distances < SAME_SOUND_SECONDS, self._classes.index(own.label)] = False
        rows, columns = np.nonzero(is_open)
        order = np.argsort(-worth[rows, columns], kind="stable")
        for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
            if worth[row, column] <= self._floors[column]:
                continue
            hit = Hit(
                worth=float(worth[row, column]),
                path=recording.path,
                label=self._classes[column],
                seconds=round(float(times[row]), 2),
                score=float(steps[row, column]),
                is_searched=column >= self._labelled,
            )
            vector = recording.read(slice(max(row - 1, 0), row + 2)).mean(axis=0)
            heapq.heappush(heap := self.heaps[column], (hit, vector.astype(np.float16)))
            if len(heap) > self._count:
                self._floors[column] = heapq.heappop(heap)[0].worth
