"""From the compact rows of a recording to its scores, and on to its events."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from weaksound.audio.containers import BadRecordingError
from weaksound.core.clips import Clips, Rows
from weaksound.core.decoder import Decoder, Detection
from weaksound.core.grid import Grid
from weaksound.core.scores import Scores, fuse
from weaksound.detector.finder import Finder
from weaksound.detector.timing.steps import Steps
from weaksound.models.base import ProjectingModel
from weaksound.models.stored import Member, StoredModel
from weaksound.store.sources import sources_of


class Scorer:
    """A stored model, for recordings of any length. It builds no extractor and no encoder."""

    def __init__(self, model: StoredModel) -> None:
        self.model, self.sources = model, sources_of(model)
        self.finder = Finder(model)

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
        if sample_rate < self.least_rate:
            raise BadRecordingError(
                f"its sample rate of {sample_rate} Hz holds nothing above {sample_rate / 2:g} Hz, "
                f"and the model listens up to {self.top_hertz:g} Hz; train with a lower fmax under "
                "features or modulation, or insist with --any-rate (any_rate=True)"
            )

    def gives_times(self, grids: Mapping[str, Grid]) -> bool:
        """Return whether its scores of rows on these grids have times, and so give events."""
        return self.model.scores_frames and len({grid.step for grid in grids.values()}) == 1

    def score(self, rows: Mapping[str, Rows], grids: Mapping[str, Grid]) -> Scores:
        """Score one recording. Both mappings go by the keys of the model's `sources`."""
        members = []
        for name, member in self.model.members.items():
            key = self.sources[name].key
            if isinstance(member.model, ProjectingModel):
                scores = member.model.score_vectors(rows[key])
            else:
                scores = self._score_features(member, rows[key], grids[key])
            members.append(replace(scores, row_grid=grids[key]))
        return fuse(members)

    def detections(
        self, scores: Scores, path: Path, seconds: float, decoder: Decoder | None = None
    ) -> list[Detection]:
        """Return the events of the recording at `path`, by the model's decoder or by another."""
        decoder = decoder or self.model.decoder
        return decoder.among(self.finder.candidates(path, Steps.of(scores, 0, 0, seconds), decoder))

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
            np.max([own.presence for own in scored], axis=0),
            np.mean([own.shares for own in scored], axis=0),
            Clips.of([np.concatenate(steps)]) if steps else None,
            scores.stride,
        )
