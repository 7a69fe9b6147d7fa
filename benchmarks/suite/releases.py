"""Released detectors as subjects of the suite. Each runs from a checkout of its own commit.

This repeats what their jobs did between the vectors and the events.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from field_sounds import Array
from suite.kept import keeping_networks
from suite.recordings import Event
from suite.subject import STEP_SECONDS, Answer, Clip, Lesson, Model, Scored


def _of(name: str) -> Any:
    """Return something of the checkout, whose modules today's library does not have."""
    return resolve_name(f"weaksound.{name}")


def _grid() -> Any:
    return _of("core.grid:Grid").centred(STEP_SECONDS, 3 * STEP_SECONDS)


@dataclass(frozen=True)
class _Model:
    linear: Any
    decoder: Any = None
    timer: Any = None
    ceilings: float = 1

    def score(self, clip: Clip) -> Scored:
        scores = self.linear.score(_of("clips:Clips").of([clip.vectors]))
        return Scored(scores.presence[0], scores.shares[0], scores.steps[0])

    def events(self, clip: Clip, scored: Scored, gap: float | None = None) -> list[Event]:
        if self.decoder is None:
            return []
        decoder = self.decoder.overridden(gap=gap)
        steps = _of("timing.steps:Steps")(scored.steps, _grid(), 0, clip.seconds)
        if self.timer is None:
            candidates = decoder.candidates_in(*steps)
        else:
            candidates = self.timer.candidates(clip.recording.path, steps, decoder.thresholds)
        return [Event(*detection.event) for detection in decoder.among(candidates)]


class Release:
    """Commit f7c5354; or 3ce324e, of which only the scores of clips from tags are measured."""

    def __init__(self, networks: Path) -> None:
        self._networks = networks
        self._is_f7c5354 = hasattr(_of("models.base"), "ProjectingModel")

    def extractor(self, kind: str, rate: int) -> Callable[[Array], Array]:
        """Return what turns samples into rows of features."""
        weights = None
        if kind == "embedding":
            fetch = _of("features.embedding.checkpoint:fetch_encoder")
            weights = fetch(encoder="openai/whisper-tiny", layers=None)
        spec = {"kind": kind, "sample_rate": rate, "fmax": 0.45 * rate}
        extractor: Callable[[Array], Array] = _of("features.kinds:make_extractor")(spec, weights)
        return extractor

    def axes(self, features: Sequence[Array]) -> Callable[[Array], Array]:
        """Return what turns rows like these into vectors."""
        fit, clips = _of("models.linear.projection:Projection").fit, _of("clips:Clips").of(features)
        projection: Callable[[Array], Array] = fit([clips], 384, np.random.default_rng(0))
        return projection

    def train(self, lesson: Lesson, *, timing: bool) -> Model:
        """Learn from labels."""
        linear, clips = _untrained(), _of("clips:Clips").of
        vectors = clips(clip.vectors for clip in lesson.clips)
        timed = ()
        if lesson.is_timed:
            timed_labels_of = _of("tasks.excerpts:timed_labels_of")
            timed = timed_labels_of(lesson.timed_labels, vectors.lengths, STEP_SECONDS)
        labelled = _of("models.base:Labelled")(vectors, lesson.tags, lesson.groups, timed)
        exemplars = clips(clip.vectors for clip in lesson.exemplars) if lesson.exemplars else None
        data = _of("models.base:TrainingData")(
            labelled, labelled, exemplars, lesson.single_label, hop_seconds=STEP_SECONDS
        )
        if not self._is_f7c5354:
            linear.fit(data, lesson.seed)
            return _Model(linear)
        unused_axes = _of("models.linear.projection:Projection")(*np.zeros((3, 1)))
        linear.fit(
            replace(data, whole_recordings=lesson.whole_recordings, projection=unused_axes),
            lesson.seed,
        )

        peaks = np.stack([steps.max(axis=0) for steps in linear.held_out])
        thresholds = _of("evaluation.thresholds:calibrated_thresholds")(peaks)
        decoder = _of("core.decoder:Decoder").of(lesson.classes, thresholds)
        timer, is_proven, has_network = None, *np.zeros((2, len(thresholds)), bool)
        if timing:
            timer, decoder, is_proven = self._timing(lesson, linear, decoder)
            has_network = timer.methods == _of("timing.timer:Method").NETWORK
        corpus = SimpleNamespace(
            verdicts=pd.DataFrame(columns=["present", "class"]), classes=lesson.classes
        )
        held_out = _of("jobs.judging:HeldOut")(peaks, lesson.tags)
        judged = _of("jobs.judging:with_doubts")(decoder, held_out, corpus, is_proven)
        thresholds = np.where(has_network, decoder.thresholds, judged.thresholds)
        return _Model(linear, replace(judged, thresholds=thresholds), timer)

    def answered(self, model: Model, lesson: Lesson, answers: Sequence[Answer]) -> Model:
        """Return a trained model with the corrections that answers on the archive give it."""
        assert isinstance(model, _Model)
        return _extended(model, lesson, [], answers, timing=False)

    def search(self, lesson: Lesson, answers: Sequence[Answer], *, timing: bool) -> Model:
        """Learn from exemplars, the archive and answers alone."""
        rate = lesson.archive[0].rate
        spectrogram = _of("timing.passages:Spectrogram")(rate, 0.45 * rate, 0.01)
        timer = _of("timing.timer:Timer")(
            spectrogram, np.zeros(0), np.zeros((0, 64), np.float32), np.zeros((0, 4)), {}
        )
        empty = _Model(_untrained(), _of("core.decoder:Decoder").of([], np.zeros(0)), timer)
        model = _extended(empty, lesson, lesson.classes, answers, timing=timing)
        return model if timing else replace(model, timer=None)

    def worth_of(self, logits: Array, yeses: Array) -> Array:
        """Return what each step is worth as a question."""
        return np.asarray(_of("models.search.asking:worth_of")(logits, yeses))

    def in_turn(self, *hits: Array, count: int) -> list[int]:
        """Order hits, given their worth, labels, recordings, seconds and vectors."""
        return list(_of("models.search.asking:in_turn")(*hits, count))

    def _timing(self, lesson: Lesson, linear: Any, decoder: Any) -> Any:
        examples = []
        for clip, scores, tags, group in zip(
            lesson.clips, linear.held_out, lesson.tags, lesson.groups, strict=True
        ):
            truth = (
                _of("core.candidates:Candidates").of(lesson.truth_of(clip))
                if lesson.is_timed
                else None
            )
            steps = _of("timing.steps:Steps")(scores, _grid(), 0, clip.seconds)
            examples.append(
                _of("timing.examples:Example")(clip.recording.path, steps, tags, truth, group)
            )
        is_lasting, rate = (
            linear.weights.get("is_lasting", np.zeros(len(lesson.classes), bool)),
            lesson.clips[0].rate,
        )
        with (
            keeping_networks(self._networks, "weaksound.timing")
            if lesson.is_timed
            else nullcontext()
        ):
            fit = _of("timing.fitting:fit_timing")
            return fit(
                examples, decoder, is_lasting, sample_rate=rate, fmax=0.45 * rate, seed=lesson.seed
            )


def _untrained() -> Any:
    """Return a linear model that takes vectors where it would take features."""
    linear = _of("models.linear.model:LinearMil")(_of("models.linear.settings:LinearSettings")())
    linear._project = lambda vectors: vectors
    return linear


def _extended(
    model: _Model, lesson: Lesson, added: list[str], answers: Sequence[Answer], *, timing: bool
) -> _Model:
    def recording(clip: Clip) -> Any:
        path = str(clip.recording.path)
        return _of("jobs.search.audio:Recording")(
            path, path, clip.seconds, clip.rate, path, clip.vectors, _grid()
        )

    archive, verdicts = list(map(recording, lesson.archive)), dict[str, list[Any]]()
    for clip, label, at, present in answers:
        verdicts.setdefault(archive[clip].path, []).append(
            _of("corpus.tables.facts:Verdict")(label, at, present, at, at)
        )
    gathered = _of("jobs.search.gathering:Gathered")([each.path for each in archive])
    gathered.add(archive, verdicts, samples=True)
    exemplars = {clip.recording.tags[0]: [recording(clip)] for clip in lesson.exemplars}

    linear, timer = _untrained(), model.timer
    linear.weights = dict(model.linear.weights)
    member = _of("models.stored:Member")("mil", linear, "")
    stored = _of("models.stored:StoredModel")("", {"": member}, {}, False, model.decoder)
    extending = _of("jobs.search.extending")
    with ExitStack() as patches:
        if not timing:  # which would read the audio of every class
            patches.enter_context(patch.object(extending, "fit_profile", return_value=(0, 0.2)))
            patches.enter_context(patch.object(extending, "Timer"))
            patches.enter_context(patch.object(extending, "with_sharpened"))
        stored, _ = extending.extended(
            replace(stored, timing=timer and timer.arrays()), added, exemplars, gathered
        )
    return _Model(linear, stored.decoder, type(timer).stored(stored.timing) if timing else timer)
