"""Using a stored model on audio files."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from weaksound.clips import Array, Clips
from weaksound.core.errors import InputError
from weaksound.core.plugins import load_plugins
from weaksound.core.scores import Scores
from weaksound.corpus.containers import BadRecordingError
from weaksound.corpus.probe import SILENT, checked_audio
from weaksound.evaluation.events import Detection, Event, find_detections
from weaksound.features.kinds import extract_all, make_extractor
from weaksound.features.registry import KINDS
from weaksound.models.stored import StoredModel

logger = logging.getLogger(__name__)

MAX_HOURS = 24


class Analysis(NamedTuple):
    """All that a model says about one file."""

    scores: Scores
    seconds: float
    sample_rate: int
    digest: str


class Predictor:
    """A trained model, with the feature extraction that it was trained on.

    Audio is decoded once, block by block; only its features are held whole.
    `progress`, if set, is called with the seconds of audio that each block adds. With `any_rate`,
    a file is scored even if its sample rate leaves some of the model's bands empty.
    """

    def __init__(
        self,
        path: str | Path,
        device: str = "cpu",
        plugins: Iterable[str | Path] = (),
        *,
        any_rate: bool = False,
    ) -> None:
        load_plugins(plugins)
        self.model = StoredModel.load(Path(path), device)
        self.progress: Callable[[float], object] = lambda seconds: None
        self._any_rate, self._extractors = any_rate, {}
        for kind, spec in self.model.features.items():
            KINDS.stored(spec["kind"], Path(path))
            extractor = make_extractor(spec, self.model.encoders.get(kind), device)
            if extractor.fingerprint != self.model.fingerprints.get(kind, extractor.fingerprint):
                raise InputError(
                    f"{path}: it was trained on other weights than '{spec['kind']}' has now; "
                    "put those back, or train it again in a new study"
                )
            self._extractors[kind] = extractor

    @property
    def classes(self) -> list[str]:
        """The names of the classes."""
        return self.model.classes

    @property
    def gives_times(self) -> bool:
        """Whether it can find events."""
        return self.model.scores_frames and len(set(self._hops.values())) == 1

    @property
    def top_hertz(self) -> float:
        """The highest frequency that it listens to."""
        specs = self.model.features.values()
        return float(max(spec.get("fmax", spec["sample_rate"] / 2) for spec in specs))

    def scores(self, audio: str | Path, *, one_class: bool = False) -> dict[str, float]:
        """Return a score from 0 to 1 per class.

        They sum to 1 if the model was trained on one class per recording, or with `one_class`.
        """
        row = self.clip_scores(self.analyse(audio), one_class=one_class)
        return dict(zip(self.classes, row.tolist(), strict=True))

    def events(
        self, audio: str | Path, *, threshold: float | None = None, min_duration: float = 0
    ) -> list[Event]:
        """Return (onset, offset, label) in seconds, by onset."""
        self.require_frames()
        found = self.detections(self.analyse(audio), threshold=threshold, min_duration=min_duration)
        return [detection.event for detection in found]

    def analyse(self, audio: str | Path) -> Analysis:
        """Read and score a file."""
        try:
            with checked_audio(Path(audio), max_minutes=60 * MAX_HOURS) as sound:
                self._check_rate(sound.sample_rate)
                blocks = sound.blocks(self.progress)
                features = extract_all(self._extractors, blocks, sound.sample_rate)
        except BadRecordingError as cause:
            raise InputError(f"{audio}: {cause}") from None
        for note in sound.notes + [SILENT] * (not sound.energy):
            logger.warning("%s: %s", audio, note)
        clips = {kind: Clips(rows, np.array([0, len(rows)])) for kind, rows in features.items()}
        scores = self.model.score(clips, self._hops)
        return Analysis(scores, sound.seconds, sound.sample_rate, sound.digest)

    def clip_scores(self, analysis: Analysis, *, one_class: bool = False) -> Array:
        """Return the values of `scores`."""
        scores = analysis.scores
        return np.asarray(
            (scores.shares if one_class or self.model.single_label else scores.presence)[0]
        )

    def thresholds(self, threshold: float | None = None) -> Array:
        """Return `threshold` for every class, or else the model's own."""
        return (
            self.model.event_thresholds
            if threshold is None
            else np.full(len(self.classes), threshold)
        )

    def detections(
        self, analysis: Analysis, *, threshold: float | None = None, min_duration: float = 0
    ) -> list[Detection]:
        """Return the events with their scores."""
        assert analysis.scores.steps is not None
        found = find_detections(
            analysis.scores.steps.frames,
            self.thresholds(threshold),
            self.classes,
            hop=analysis.scores.step_seconds,
            duration=analysis.seconds,
        )
        return [
            own for own in found if round(own.event.offset - own.event.onset, 3) >= min_duration
        ]

    def require_frames(self) -> None:
        """Refuse a model that cannot give times."""
        if not self.gives_times:
            raise InputError(
                f"{self.model.name} scores whole clips only; for events, use a model that gives "
                "times (docs/models.md lists them)"
            )

    @property
    def _hops(self) -> dict[str, float]:
        return {kind: own.hop / own.sample_rate for kind, own in self._extractors.items()}

    def _check_rate(self, sample_rate: int) -> None:
        """Refuse empty upper bands, unless the model has learned from such recordings."""
        top = self.top_hertz
        if not self._any_rate and sample_rate < min(2 * top, self.model.lowest_rate or np.inf):
            raise BadRecordingError(
                f"its sample rate of {sample_rate} Hz holds nothing above {sample_rate / 2:g} Hz, "
                f"and the model listens up to {top:g} Hz; train with a lower fmax under "
                "features or modulation, or insist with --any-rate (any_rate=True)"
            )
