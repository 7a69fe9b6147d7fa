"""Today's detector as the suite's subject: the library's own functions, without its jobs."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

import numpy as np

from suite.kept import keeping_networks
from suite.recordings import Event
from suite.subject import STEP_SECONDS, Answer, Clip, Lesson, Model, Scored
from weaksound.audio.low_rates import PASSBAND
from weaksound.core.candidates import Candidates
from weaksound.core.clips import Array, Clips
from weaksound.core.decoder import Decoder
from weaksound.core.grid import Grid
from weaksound.detector import tuning
from weaksound.detector.heads import Heads
from weaksound.detector.linear.learning import learn
from weaksound.detector.model import score_with
from weaksound.detector.search.extending import Extended, extended
from weaksound.detector.search.gathering import Gathered
from weaksound.detector.search.lesson import Lesson as Judged
from weaksound.detector.timing.examples import Example
from weaksound.detector.timing.fitting import fit_timing, timer_without_classes
from weaksound.detector.timing.steps import Steps
from weaksound.detector.timing.timer import Method, Timer
from weaksound.evaluation.skill import shows_skill
from weaksound.evaluation.thresholds import calibrated_thresholds, surest_thresholds
from weaksound.features.kinds import make_extractor
from weaksound.features.projection import Projection
from weaksound.labels.label import Label
from weaksound.listening import hit_order
from weaksound.models.base import Labelled
from weaksound.models.detector_settings import LinearSettings
from weaksound.runs.tasks.excerpts import timed_labels_of
from weaksound.store.recording import OpenRecording, Recording

_GRID = Grid.centred(STEP_SECONDS, 3 * STEP_SECONDS)


@dataclass(frozen=True)
class _Model:
    heads: Heads
    decoder: Decoder
    timer: Timer | None

    @property
    def ceilings(self) -> Array:
        return self.heads.when.ceilings

    def score(self, clip: Clip) -> Scored:
        scores = score_with(self.heads, clip.vectors)
        assert scores.steps is not None
        return Scored(scores.presence[0], scores.shares[0], scores.steps[0])

    def events(self, clip: Clip, scored: Scored, gap: float | None = None) -> list[Event]:
        decoder, steps = (
            self.decoder.overridden(gap=gap),
            Steps(scored.steps, _GRID, 0, clip.seconds),
        )
        if self.timer is None:
            candidates = decoder.candidates_in(*steps)
        else:
            candidates = self.timer.candidates(clip.recording.path, steps, decoder.thresholds)
        return [Event(*detection.event) for detection in decoder.among(candidates)]


class Today:
    """The library that is installed."""

    def __init__(self, networks: Path, layers: int | None = None) -> None:
        self._networks, self._layers = networks, layers

    def extractor(self, kind: str, rate: int) -> Callable[[Array], Array]:
        """Return what turns samples into rows of features."""
        weights = None
        if kind == "embedding":
            from weaksound.features.embedding.checkpoint import fetch_encoder  # it imports torch

            weights = fetch_encoder(encoder="openai/whisper-tiny", layers=self._layers)
        return make_extractor({"kind": kind, "sample_rate": rate, "fmax": PASSBAND * rate}, weights)

    def axes(self, features: Sequence[Array]) -> Callable[[Array], Array]:
        """Return what turns rows like these into vectors."""
        dimensions, rng = LinearSettings().dimensions, np.random.default_rng(0)
        return Projection.fit([Clips.of(features)], dimensions, rng).__call__

    def train(self, lesson: Lesson, *, timing: bool) -> Model:
        """Learn from labels."""
        vectors, tags = Clips.of(clip.vectors for clip in lesson.clips), lesson.tags
        timed = (
            timed_labels_of(lesson.timed_labels, vectors.lengths, STEP_SECONDS)
            if lesson.is_timed
            else ()
        )
        heads, held_out, _ = learn(
            [Labelled(vectors, tags, lesson.groups, timed)],
            {column: clip.vectors for column, clip in enumerate(lesson.exemplars)},
            [clip.vectors for clip in lesson.archive],
            LinearSettings(),
            hop_seconds=STEP_SECONDS,
            complete=lesson.single_label,
            may_last=lesson.whole_recordings,
            rng=np.random.default_rng(lesson.seed),
        )
        peaks = np.stack([steps.max(axis=0) for steps in held_out])
        thresholds = calibrated_thresholds(peaks, tuning.THRESHOLD_SHARE)
        decoder, timer = Decoder.of(lesson.classes, thresholds), None
        keeps_threshold = shows_skill(tags, peaks)
        if timing:
            examples = list(
                map(_example, lesson.clips, held_out, tags, lesson.groups, [lesson] * len(tags))
            )
            rate, package = lesson.clips[0].rate, "weaksound.detector.timing"
            with keeping_networks(self._networks, package) if lesson.is_timed else nullcontext():
                timer, decoder, is_proven = fit_timing(
                    examples,
                    decoder,
                    heads.is_lasting,
                    sample_rate=rate,
                    fmax=PASSBAND * rate,
                    seed=lesson.seed,
                )
            keeps_threshold |= is_proven | (timer.methods == Method.NETWORK)
        thresholds = np.where(keeps_threshold, decoder.thresholds, surest_thresholds(peaks, tags))
        return _Model(heads, replace(decoder, thresholds=thresholds), timer)

    def answered(self, model: Model, lesson: Lesson, answers: Sequence[Answer]) -> Model:
        """Return a trained model with the corrections that answers on the archive give it."""
        assert isinstance(model, _Model)
        return _extended(model, lesson, [], answers)

    def search(self, lesson: Lesson, answers: Sequence[Answer], *, timing: bool) -> Model:
        """Learn from exemplars, the archive and answers alone."""
        rate, dimensions = lesson.archive[0].rate, lesson.archive[0].vectors.shape[1]
        timer = timer_without_classes(rate, PASSBAND * rate) if timing else None
        empty = _Model(
            Heads.without_classes(dimensions, STEP_SECONDS), Decoder.of([], np.zeros(0)), timer
        )
        return _extended(empty, lesson, lesson.classes, answers)

    def worth_of(self, logits: Array, yeses: Array) -> Array:
        """Return what each step is worth as a question."""
        return hit_order.worth_of(logits, yeses)

    def in_turn(self, *hits: Array, count: int) -> list[int]:
        """Order hits, given their worth, labels, recordings, seconds and vectors."""
        worth, labels, recordings, seconds, vectors = hits
        return hit_order.in_turn(worth, labels, recordings, seconds, vectors, count)


def _example(clip: Clip, held_out: Array, tags: Array, group: int, lesson: Lesson) -> Example:
    truth = Candidates.of(lesson.truth_of(clip)) if lesson.is_timed else None
    return Example(clip.recording.path, Steps(held_out, _GRID, 0, clip.seconds), tags, truth, group)


def _extended(model: _Model, lesson: Lesson, added: list[str], answers: Sequence[Answer]) -> _Model:
    archive = list(map(_opened, lesson.archive))
    judged = [
        Judged.of(Label(name, at, at, present=present, moment=at), archive[clip])
        for clip, name, at, present in answers
    ]
    exemplars = {clip.recording.tags[0]: [_opened(clip)] for clip in lesson.exemplars}
    before = Extended(model.heads, model.decoder, model.timer, [])
    heads, decoder, timer, _ = extended(
        before, added, exemplars, Gathered(judged, archive, len(archive))
    )
    return _Model(heads, decoder, timer)


def _opened(clip: Clip) -> OpenRecording:
    path = clip.recording.path
    facts = Recording(str(path), sha256(bytes(path)).hexdigest(), clip.seconds, clip.rate)
    return OpenRecording(facts, path, {"": clip.vectors}, {"": _GRID})
