"""Using a stored model on audio files."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from weaksound.audio.containers import BadRecordingError
from weaksound.core.candidates import Candidates
from weaksound.core.clips import Array
from weaksound.core.decoder import Decoder, Detection, Event, PerClass
from weaksound.core.errors import InputError
from weaksound.core.plugins import load_plugins
from weaksound.core.scores import Scores
from weaksound.detector.scorer import Scorer
from weaksound.detector.timing.steps import Steps
from weaksound.features.registry import KINDS
from weaksound.models.stored import StoredModel
from weaksound.store.reader import AudioReader

logger = logging.getLogger(__name__)


class Analysis(NamedTuple):
    """All that a model says about one file."""

    path: Path
    scores: Scores
    seconds: float
    sample_rate: int
    digest: str


class Predictor:
    """A trained model, with the feature extraction that it was trained on.

    Audio is decoded block by block, and again for exact times; only its scores are held whole.
    `progress`, if set, is called with the seconds of audio that each block adds. With `any_rate`,
    a file is scored even if its sample rate leaves some of the model's bands empty. With `digests`,
    each analysis has the digest of its audio.
    """

    def __init__(
        self,
        path: str | Path,
        device: str = "cpu",
        plugins: Iterable[str | Path] = (),
        *,
        any_rate: bool = False,
        digests: bool = False,
    ) -> None:
        load_plugins(plugins)
        self.model = StoredModel.load(Path(path), device)
        self.progress: Callable[[float], object] = lambda seconds: None
        for spec in self.model.features.values():
            KINDS.stored(spec["kind"], Path(path))
        self._any_rate, self._scorer = any_rate, Scorer(self.model)
        try:
            self._reader = AudioReader(
                self._scorer.sources.values(),
                device,
                rounds=self.model.rounds_vectors,
                digests=digests,
            )
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    @property
    def classes(self) -> list[str]:
        """The names of the classes."""
        return self.model.classes

    @property
    def gives_times(self) -> bool:
        """Whether it can find events."""
        return self._scorer.gives_times(self._reader.grids)

    @property
    def top_hertz(self) -> float:
        """The highest frequency that it listens to."""
        return self._scorer.top_hertz

    def scores(self, audio: str | Path, *, one_class: bool = False) -> dict[str, float]:
        """Return a score from 0 to 1 per class.

        They sum to 1 if the model was trained on one class per recording, or with `one_class`.
        """
        row = self.clip_scores(self.analyse(audio), one_class=one_class)
        return dict(zip(self.classes, row.tolist(), strict=True))

    def events(
        self,
        audio: str | Path,
        *,
        threshold: PerClass | None = None,
        gap: PerClass | None = None,
        min_duration: PerClass | None = None,
    ) -> list[Event]:
        """Return (onset, offset, label) in seconds, by onset.

        Each setting is a number, or a dictionary with numbers for some classes. It replaces the
        model's own.
        """
        self.require_times()
        decoder = self.model.decoder.overridden(
            threshold=threshold, gap=gap, min_duration=min_duration
        )
        return [detection.event for detection in self.detections(self.analyse(audio), decoder)]

    def analyse(self, audio: str | Path) -> Analysis:
        """Read and score a file."""
        path = Path(audio)
        reading = self._reader.read(path, check_rate=self._check_rate, progress=self.progress)
        with _blaming(audio), reading as own:
            for note in own.notes:
                logger.warning("%s: %s", audio, note)
            scores = self._scorer.score(own.rows, self._reader.grids)
        return Analysis(path, scores, own.seconds, own.sample_rate, own.digest)

    def clip_scores(self, analysis: Analysis, *, one_class: bool = False) -> Array:
        """Return the values of `scores`."""
        scores = analysis.scores
        return np.asarray(
            (scores.shares if one_class or self.model.single_label else scores.presence)[0]
        )

    def detections(self, analysis: Analysis, decoder: Decoder | None = None) -> list[Detection]:
        """Return the events with their scores, by the model's decoder or by another."""
        with _blaming(analysis.path):
            return self._scorer.detections(
                analysis.scores, analysis.path, analysis.seconds, decoder
            )

    def detections_with_faint(
        self, analysis: Analysis, decoder: Decoder
    ) -> tuple[list[Detection], Candidates | None]:
        """Also return the sounds that lower thresholds would give, if the model has timing."""
        steps = Steps.of(analysis.scores, 0, 0, analysis.seconds)
        with _blaming(analysis.path):
            usual, faint = self._scorer.finder.with_faint(analysis.path, steps, decoder)
        return decoder.among(usual), faint

    def require_times(self) -> None:
        """Refuse a model that cannot give times."""
        if not self.gives_times:
            raise InputError(
                f"{self.model.name} scores whole clips only; for events, use a model that gives "
                "times (docs/models.md lists them)"
            )

    def _check_rate(self, sample_rate: int) -> None:
        if not self._any_rate:
            self._scorer.check_rate(sample_rate)


@contextmanager
def _blaming(audio: str | Path) -> Iterator[None]:
    try:
        yield
    except BadRecordingError as cause:
        raise InputError(f"{audio}: {cause}") from None
