"""The one place where a recording is scored, and where its scores become events."""

import math
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from weaksound.audio.containers import BadRecordingError
from weaksound.audio.waveforms import Audio
from weaksound.core.candidates import Candidates
from weaksound.core.clips import Clips, Rows
from weaksound.core.decoder import Decoder, Detection
from weaksound.core.grid import Grid
from weaksound.core.scores import Scores, fuse
from weaksound.detector.timing.steps import Steps
from weaksound.detector.timing.timer import Timer
from weaksound.models.base import ProjectingModel
from weaksound.models.stored import Member, StoredModel
from weaksound.store.reader import AudioReader
from weaksound.store.recording import OpenRecording
from weaksound.store.sources import by_key, sources_of

_FAINTEST = 0.01
"""Measures over all thresholds look at the sounds that score this or more."""


class Scorer:
    """A stored model, for recordings of any length: from the store, or from their files.

    With `any_rate`, it scores one whose sample rate leaves some of the model's bands empty. With
    `digests`, a file that it reads has the digest of its samples.
    """

    def __init__(
        self,
        model: StoredModel,
        device: str = "cpu",
        *,
        any_rate: bool = False,
        digests: bool = False,
    ) -> None:
        self.model, self.sources = model, sources_of(model)
        self._device, self._any_rate, self._digests = device, any_rate, digests
        self._timer = Timer.stored(model.timing) if model.timing else None

    @cached_property
    def reader(self) -> AudioReader:
        """What makes the model's rows. Stored ones need none, and so load no encoder."""
        sources, rounds = by_key(self.sources.values()), self.model.rounds_vectors
        return AudioReader(sources, self._device, rounds=rounds, digests=self._digests)

    @property
    def top_hertz(self) -> float:
        """The highest frequency that the model listens to."""
        specs = self.model.features.values()
        tops = [spec.get("fmax", spec["sample_rate"] / 2) for spec in specs]
        # An ONNX encoder hears the audio at its own rate, which may be lower.
        limits = [spec.get("encoder_rate", math.inf) / 2 for spec in specs]
        return float(max(map(min, tops, limits)))

    @property
    def least_rate(self) -> float:
        """A lower sample rate leaves bands empty that no training recording left empty."""
        return min(2 * self.top_hertz, self.model.lowest_rate or math.inf)

    def check_rate(self, sample_rate: int) -> None:
        """Refuse a recording below `least_rate`."""
        if sample_rate < self.least_rate and not self._any_rate:
            raise BadRecordingError(
                f"its sample rate of {sample_rate} Hz holds nothing above {sample_rate / 2:g} Hz, "
                f"and the model listens up to {self.top_hertz:g} Hz; train with a lower fmax under "
                "features or modulation, or insist with --any-rate (any_rate=True)"
            )

    def gives_times(self, grids: Mapping[str, Grid]) -> bool:
        """Return whether its scores of rows on these grids have times, and so give events."""
        return self.model.scores_frames and len({grid.step for grid in grids.values()}) == 1

    def read(
        self, file: Path, *, for_events: bool, progress: Callable[[float], object] = lambda _: None
    ) -> AbstractContextManager[OpenRecording]:
        """Open a file that is not in the store. It is decoded once, also `for_events`."""
        keeps_samples = for_events and self._timer is not None
        return self.reader.read(
            file, keeps_samples=keeps_samples, check_rate=self.check_rate, progress=progress
        )

    def score(self, recording: OpenRecording) -> Scores:
        """Score one recording, or raise `BadRecordingError`."""
        self.check_rate(recording.facts.sample_rate)
        rows, grids = recording.rows, recording.grids
        members = []
        for name, member in self.model.members.items():
            key = self.sources[name].key
            if isinstance(member.model, ProjectingModel):
                scores = member.model.score_vectors(rows[key])
            else:
                scores = self._score_features(member, rows[key], grids[key])
            members.append(replace(scores, row_grid=grids[key]))
        return fuse(members)

    def events(self, recording: OpenRecording, scores: Scores, decoder: Decoder) -> list[Detection]:
        """Return the events of a recording that has been scored."""
        steps = Steps.of(scores, 0, 0, recording.facts.seconds)
        return decoder.among(self.candidates(recording.audio, steps, decoder))

    def candidates(self, audio: Audio, steps: Steps, decoder: Decoder) -> Candidates:
        """Return what `decoder` chooses its events among, in a recording or a stretch of one."""
        if self._timer is None:
            return decoder.candidates_in(*steps)
        return self._timer.candidates(audio, steps, decoder.thresholds)

    def with_faint(
        self, audio: Audio, steps: Steps, decoder: Decoder
    ) -> tuple[Candidates, Candidates | None]:
        """Return the `candidates`, and the faint ones too. Without timing there are only steps."""
        if self._timer is None:
            return self.candidates(audio, steps, decoder), None
        thresholds = np.stack([decoder.thresholds, np.minimum(decoder.thresholds, _FAINTEST)])
        usual, faint = self._timer.candidates_at_each(audio, steps, thresholds)
        return usual, faint

    def _score_features(self, member: Member, rows: Rows, grid: Grid) -> Scores:
        """Such a model holds a whole clip in memory, so a long recording becomes several clips.

        A class is as present as in the best of them, and its share is their mean.
        """
        count = math.ceil(len(rows) * grid.step / self.model.longest_clip_seconds)
        size = math.ceil(len(rows) / max(count, 1))
        scored: list[Scores] = []
        steps, start = [], 0
        while start < len(rows):
            end = len(rows) if len(scored) + 1 >= count else start + size
            scores = member.score(Clips.of([rows[start:end]]), len(self.model.classes))
            if end < len(rows):  # the next clip begins where a step does
                end -= size % scores.stride
            if scores.steps is not None:
                steps.append(scores.steps[0][: math.ceil((end - start) / scores.stride)])
            scored.append(replace(scores, steps=None))
            start = end
        return Scores(
            np.max([part.presence for part in scored], axis=0),
            np.mean([part.shares for part in scored], axis=0),
            Clips.of([np.concatenate(steps)]) if steps else None,
            scores.stride,
        )
