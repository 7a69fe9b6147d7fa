"""Finding the moments of some recordings that are most worth a listener's answer."""

import heapq
import io
import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit

from weaksound.core.clips import Array
from weaksound.core.storage import atomic
from weaksound.corpus.catalogue import Corpus
from weaksound.detector.heads import Heads
from weaksound.detector.model import Detector
from weaksound.detector.scorer import Scorer
from weaksound.detector.search.files import CorpusAudio
from weaksound.detector.search.lesson import Taught, read_taught
from weaksound.labels.label import Label
from weaksound.listening.hit_order import SAME_SOUND_SECONDS, worth_of
from weaksound.listening.peaks import is_peak
from weaksound.models.stored import StoredModel
from weaksound.store.corpus_vectors import corpus_recordings
from weaksound.store.folder import StoredFolder
from weaksound.store.recording import OpenRecording

_SILENT, _PEAK_SECONDS = 1e-12, 1
_SPARE = 4
"""A class keeps this many hits for each question, since the page spreads its questions out."""
_MOST_HITS = 12_000
"""Of all the archive, however large: the classes share this many equally."""


class Hit(NamedTuple):
    """A moment that might be asked about."""

    worth: float
    path: str
    label: str
    seconds: float
    score: float
    is_searched: bool
    """Whether its class is one that no label names."""
    file: str
    length: float
    recording: str
    token: str
    """These four say where its recording lies, how long it is, and what it is known by."""


class Hits(NamedTuple):
    """What some jobs have found."""

    hits: list[Hit]
    vectors: Array
    """One for each hit."""
    tokens: str
    """Of all the recordings that they have looked at."""


def find_hits(
    model: Path,
    taught: Path,
    audio: CorpusAudio | StoredFolder,
    questions: int,
    any_rate: bool,
    *,
    labelled: list[str],
    hits: Path,
) -> None:
    """Look through a corpus, or an archive's shards.

    In the corpus, and at the archive's `labelled` paths, it looks only for the searched classes.
    """
    scorer = Scorer(StoredModel.load(model), any_rate=any_rate)
    (member,), (source,) = scorer.model.members.values(), scorer.sources.values()
    assert isinstance(member.model, Detector)
    best = _Best(scorer.model.classes, member.model.heads, read_taught(taught), questions)
    is_corpus, in_corpus, tokens = isinstance(audio, CorpusAudio), set(labelled), []
    if isinstance(audio, CorpusAudio):
        recordings = corpus_recordings(Corpus.load(audio.files), audio.features, source)
    else:
        recordings = audio.recordings()
    for recording in recordings:
        facts = recording.facts
        tokens += [facts.token] * (not facts.fault)
        is_usable = any_rate or facts.sample_rate >= scorer.least_rate
        if recording.rows and facts.state == "present" and is_usable:
            steps = scorer.score(recording).steps
            assert steps is not None
            best.add(recording, steps[0], only_searched=is_corpus or facts.path in in_corpus)
    kept = [entry for heap in best.heaps for entry in heap]
    text = json.dumps([[hit for hit, _ in kept], " ".join(tokens)])
    np.savez(content := io.BytesIO(), text=np.bytes_(text), vectors=[vector for _, vector in kept])
    with atomic(hits) as partial:
        partial.write_bytes(content.getvalue())


def read_hits(paths: Iterable[Path], classes: int, questions: int) -> Hits:
    """Return the best that some jobs have found, in bounded memory."""
    most = max(_MOST_HITS // classes, _SPARE * -(-questions // classes))
    hits, vectors, tokens = list[Hit](), np.zeros((0, 0), np.float16), []
    for path in paths:
        with np.load(path) as file:
            rows, seen = json.loads(file["text"].item())
            if rows:
                vectors = np.concatenate([vectors, file["vectors"]]) if hits else file["vectors"]
        hits += map(Hit._make, rows)
        tokens.append(seen)
        table = pd.DataFrame([(hit.label, hit.worth) for hit in hits], columns=["label", "worth"])
        ranks = table.groupby("label")["worth"].rank(method="first", ascending=False)
        kept = np.flatnonzero(ranks <= most)
        hits, vectors = [hits[number] for number in kept], vectors[kept]
    return Hits(hits, vectors, " ".join(tokens))


class _Best:
    """Keeps each class's best hits, with their vectors."""

    def __init__(
        self, classes: list[str], heads: Heads, taught: list[Taught], questions: int
    ) -> None:
        tagged, self._ceilings = heads.tagged_classes, heads.when.ceilings
        self._classes, self._tagged = classes, tagged
        self._count = _SPARE * -(-questions // max(len(classes) - tagged, 1))
        # By id, so that an answer also settles the copies of its file.
        self._answers: dict[str, list[Label]] = {}
        for label, recording, _ in taught:
            self._answers.setdefault(recording.id, []).append(label)
        yeses = Counter(label.name for label, *_ in taught if label.present)
        self._yeses = np.where(
            np.arange(len(classes)) < tagged, np.inf, [yeses[name] for name in classes]
        )
        self.heaps: list[list[tuple[Hit, Any]]] = [[] for _ in classes]
        self._floors = np.full(len(classes), -np.inf)

    def add(self, recording: OpenRecording, steps: Array, *, only_searched: bool) -> None:
        facts, grid = recording.facts, recording.grid
        times = np.minimum(grid.centres(np.arange(len(steps))), facts.seconds)
        worth = worth_of(logit(steps / self._ceilings), self._yeses)
        is_open = is_peak(steps, grid.step, _PEAK_SECONDS)
        is_open &= (steps > _SILENT) & (worth > self._floors)
        is_open[:, : self._tagged] &= not only_searched
        for label in (label for name in facts.ids for label in self._answers.get(name, ())):
            distances = np.maximum(label.onset - times, times - label.offset)
            is_open[distances < SAME_SOUND_SECONDS, self._classes.index(label.name)] = False
        rows, columns = np.nonzero(is_open)
        order = np.argsort(-worth[rows, columns], kind="stable")
        for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
            if worth[row, column] <= self._floors[column]:
                continue
            hit = Hit(
                worth=float(worth[row, column]),
                path=facts.path,
                label=self._classes[column],
                seconds=round(float(times[row]), 2),
                score=float(steps[row, column]),
                is_searched=column >= self._tagged,
                file=str(recording.audio),
                length=facts.seconds,
                recording=facts.id,
                token=facts.token,
            )
            vector = recording.vectors[max(row - 1, 0) : row + 2].astype(np.float32).mean(axis=0)
            heapq.heappush(heap := self.heaps[column], (hit, vector.astype(np.float16)))
            if len(heap) > self._count:
                self._floors[column] = heapq.heappop(heap)[0].worth
