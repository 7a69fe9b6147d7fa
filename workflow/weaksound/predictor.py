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

logger = logging.getLogger(__name__)


class Analysis(NamedTuple):
    """All that a model says about one file."""

    path: Path
    scores: Scores
    seconds: float
    sample_rate: int
    digest: str
    found: list[Detection]
    """Its events, if a decoder was given."""
    faint: Candidates | None
    """The sounds that lower thresholds would give, if they were asked for and it has timing."""


class Predictor:
    """A trained model, with the feature extraction that it was trained on.

    Audio is decoded once, block by block; only its scores are held whole.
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
        self._scorer = Scorer(self.model, device, any_rate=any_rate, digests=digests)
        try:
            self._grids = self._scorer.reader.grids
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    @property
    def classes(self) -> list[str]:
        """The names of the classes."""
        return self.model.classes

    @property
    def gives_times(self) -> bool:
        """Whether it can find events."""
        return self._scorer.gives_times(self._grids)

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
        return [detection.event for detection in self.analyse(audio, decoder).found]

    def activations(self, audio: str | Path) -> tuple[Array, Array]:
        """Return LRM-NMD's times in seconds, and (times, classes) activations of its atoms."""
        (name, member), *others = self.model.members.items()
        if others or not hasattr(member.model, "activations"):
            raise InputError(f"{self.model.name} has no activations; use a model of lrm_nmd")
        with _blaming(audio), self._scorer.read(Path(audio), for_events=False) as recording:
            key = self._scorer.sources[name].key
            values = member.model.activations(recording.rows[key][:])
            return recording.grids[key].centres(np.arange(len(values))), values

    def analyse(
        self, audio: str | Path, decoder: Decoder | None = None, *, faint: bool = False
    ) -> Analysis:
        """Read and score a file. With a decoder, also find its events, and perhaps the `faint`."""
        path, found, fainter = Path(audio), [], None
        reading = self._scorer.read(path, for_events=decoder is not None, progress=self.progress)
        with _blaming(audio), reading as recording:
            facts = recording.facts
            for note in facts.notes:
                logger.warning("%s: %s", audio, note)
            scores = self._scorer.score(recording)
            if decoder and faint:
                steps = Steps.of(scores, 0, 0, facts.seconds)
                usual, fainter = self._scorer.with_faint(recording.audio, steps, decoder)
                found = decoder.among(usual)
            elif decoder:
                found = self._scorer.events(recording, scores, decoder)
        return Analysis(
            path, scores, facts.seconds, facts.sample_rate, facts.digest, found, fainter
        )

    def clip_scores(self, analysis: Analysis, *, one_class: bool = False) -> Array:
        """Return the values of `scores`."""
        scores = analysis.scores
        return np.asarray(
            (scores.shares if one_class or self.model.single_label else scores.presence)[0]
        )

    def require_times(self) -> None:
        """Refuse a model that cannot give times."""
        if not self.gives_times:
            raise InputError(
                f"{self.model.name} scores whole clips only; for events, use a model that gives "
                "times (docs/models.md lists them)"
            )


@contextmanager
def _blaming(audio: str | Path) -> Iterator[None]:
    try:
        yield
    except BadRecordingError as cause:
        raise InputError(f"{audio}: {cause}") from None
