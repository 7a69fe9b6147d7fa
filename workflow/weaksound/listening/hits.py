"""Finding the moments of some recordings that are most worth a listener's answer."""

import heapq
import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from weaksound.core.clips import Array
from weaksound.core.peaks import is_peak
from weaksound.core.scores import Scores
from weaksound.core.storage import atomic
from weaksound.corpus.catalogue import Corpus
from weaksound.detector.heads import Heads, apply
from weaksound.detector.model import Detector
from weaksound.detector.scorer import Scorer
from weaksound.detector.search.files import CorpusAudio
from weaksound.detector.search.lesson import Taught, read_taught
from weaksound.labels.label import Label
from weaksound.listening.hit_order import worth_of
from weaksound.models.stored import StoredModel
from weaksound.store.corpus_vectors import corpus_recordings
from weaksound.store.folder import StoredFolder
from weaksound.store.recording import OpenRecording
from weaksound.survey.candidates import SAME_SOUND_SECONDS
from weaksound.survey.detecting import outcome_of, scored_recordings
from weaksound.survey.findings import SCORED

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
    """These three say where its recording lies, how long it is, and what it is known by."""


class Hits(NamedTuple):
    """What some jobs have found."""

    hits: list[Hit]
    vectors: Array
    """One for each hit."""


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
    best = BestHits(scorer.model, read_taught(taught), questions, labelled)
    is_corpus = isinstance(audio, CorpusAudio)
    for recording, scores in scored(audio, scorer):
        assert scores.steps is not None
        best.add(recording, scores.steps[0], is_corpus=is_corpus)
    found = best.hits()
    np.savez(content := io.BytesIO(), text=np.bytes_(json.dumps(found.hits)), vectors=found.vectors)
    with atomic(hits) as partial:
        partial.write_bytes(content.getvalue())


def scored(
    audio: CorpusAudio | StoredFolder, scorer: Scorer
) -> Iterator[tuple[OpenRecording, Scores]]:
    """Yield the recordings of a corpus, or those of some shards that can be scored."""
    if isinstance(audio, StoredFolder):
        pairs = scored_recordings(audio, scorer, for_events=False)
        yield from (pair for _, pair in pairs if pair)
        return
    (source,) = scorer.sources.values()
    for recording in corpus_recordings(Corpus.load(audio.files), audio.features, source):
        if outcome_of(recording.facts, scorer)[0] == SCORED:
            yield recording, scorer.score(recording)


def rescored(found: Hits, old: StoredModel, new: StoredModel, taught: list[Taught]) -> Hits:
    """Return one model's hits as another sees them, which has learned from more answers.

    That changes only linear weights, so a hit's logit moves by what they give its vector.
    """
    is_kept = [hit.label in new.classes for hit in found.hits]
    hits, vectors = list(compress(found.hits, is_kept)), found.vectors[is_kept]
    if not hits:
        return Hits([], vectors)
    (was, old_ceilings), (now, ceilings) = (_linear(model, hits, vectors) for model in (old, new))
    logits = logit(np.array([hit.score for hit in hits]) / old_ceilings) + now - was
    yeses = dict(zip(new.classes, _yeses(new, taught), strict=True))
    worth = worth_of(logits, np.array([yeses[hit.label] for hit in hits]))
    pairs = zip(hits, worth.tolist(), (ceilings * expit(logits)).tolist(), strict=True)
    return Hits([hit._replace(worth=value, score=score) for hit, value, score in pairs], vectors)


def _linear(model: StoredModel, hits: list[Hit], vectors: Array) -> tuple[Array, Array]:
    """Return what the weights of each hit's class give its vector, and that class's ceiling."""
    heads, columns = _heads(model), [model.classes.index(hit.label) for hit in hits]
    weights = heads.when.weights.copy()
    weights[:, : heads.tagged_classes] += heads.correction
    logits = apply(weights, vectors.astype(np.float32))
    return logits[np.arange(len(hits)), columns], heads.when.ceilings[columns]


def _heads(model: StoredModel) -> Heads:
    (member,) = model.members.values()
    assert isinstance(member.model, Detector)
    return member.model.heads


def _yeses(model: StoredModel, taught: list[Taught]) -> Array:
    """Return those of each class. One that was learned from labels has had enough."""
    counts = Counter(label.name for label, *_ in taught if label.present)
    is_tagged = np.arange(len(model.classes)) < _heads(model).tagged_classes
    return np.where(is_tagged, np.inf, [counts[name] for name in model.classes])


def read_hits(paths: Iterable[Path], classes: int, questions: int) -> Hits:
    """Return the best that some jobs have found, in bounded memory."""
    most = max(_MOST_HITS // classes, _SPARE * -(-questions // classes))
    hits, vectors = list[Hit](), np.zeros((0, 0), np.float16)
    for path in paths:
        with np.load(path) as file:
            rows = json.loads(file["text"].item())
            if rows:
                vectors = np.concatenate([vectors, file["vectors"]]) if hits else file["vectors"]
        hits += map(Hit._make, rows)
        table = pd.DataFrame([(hit.label, hit.worth) for hit in hits], columns=["label", "worth"])
        ranks = table.groupby("label")["worth"].rank(method="first", ascending=False)
        kept = np.flatnonzero(ranks <= most)
        hits, vectors = [hits[number] for number in kept], vectors[kept]
    return Hits(hits, vectors)


class BestHits:
    """Keeps each class's best hits, with their vectors."""

    def __init__(
        self, model: StoredModel, taught: list[Taught], questions: int, labelled: list[str]
    ) -> None:
        classes, heads = model.classes, _heads(model)
        tagged, self._ceilings = heads.tagged_classes, heads.when.ceilings
        self._classes, self._tagged, self._labelled = classes, tagged, set(labelled)
        self._count = _SPARE * -(-questions // max(len(classes) - tagged, 1))
        # By id, so that an answer also settles the copies of its file.
        self._answers: dict[str, list[Label]] = {}
        for label, recording, _ in taught:
            self._answers.setdefault(recording.id, []).append(label)
        self._yeses = _yeses(model, taught)
        self._heaps: list[list[tuple[Hit, Any]]] = [[] for _ in classes]
        self._floors = np.full(len(classes), -np.inf)

    def hits(self) -> Hits:
        """Return those so far."""
        kept = [entry for heap in self._heaps for entry in heap]
        return Hits([hit for hit, _ in kept], np.array([vector for _, vector in kept]))

    def add(self, recording: OpenRecording, steps: Array, *, is_corpus: bool) -> None:
        """Look through one recording's (steps, classes) scores."""
        facts, grid = recording.facts, recording.grid
        times = np.minimum(grid.centres(np.arange(len(steps))), facts.seconds)
        worth = worth_of(logit(steps / self._ceilings), self._yeses)
        is_open = is_peak(steps, grid.step, _PEAK_SECONDS)
        is_open &= (steps > _SILENT) & (worth > self._floors)
        is_open[:, : self._tagged] &= not (is_corpus or facts.path in self._labelled)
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
            )
            vector = recording.vectors[max(row - 1, 0) : row + 2].astype(np.float32).mean(axis=0)
            heapq.heappush(heap := self._heaps[column], (hit, vector.astype(np.float16)))
            if len(heap) > self._count:
                self._floors[column] = heapq.heappop(heap)[0].worth
