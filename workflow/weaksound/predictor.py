"""Using a stored model on audio files."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from weaksound.clips import Clips
from weaksound.core.errors import InputError
from weaksound.core.plugins import load_plugins
from weaksound.core.scores import Scores
from weaksound.corpus.containers import BadRecordingError
from weaksound.corpus.probe import SILENT, checked_audio
from weaksound.evaluation.events import Event, find_events
from weaksound.features.kinds import extract_all, make_extractor
from weaksound.features.registry import KINDS
from weaksound.models.stored import StoredModel

logger = logging.getLogger(__name__)

MAX_HOURS = 24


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
            KINDS.stored(kind, Path(path))
            self._extractors[kind] = make_extractor(spec)

    @property
    def classes(self) -> list[str]:
        """The names of the classes."""
        return self.model.classes

    def scores(self, audio: str | Path, *, one_class: bool = False) -> dict[str, float]:
        """Return a score from 0 to 1 per class.

        They sum to 1 if the model was trained on one class per recording, or with `one_class`.
        """
        scores, _ = self._score(Path(audio))
        (row,) = scores.shares if one_class or self.model.single_label else scores.presence
        return dict(zip(self.classes, row.tolist(), strict=True))

    def events(self, audio: str | Path) -> list[Event]:
        """Return (onset, offset, label) in seconds, by onset."""
        self.require_frames()
        scores, seconds = self._score(Path(audio))
        assert scores.steps is not None
        return find_events(
            scores.steps.frames,
            self.model.thresholds,
            self.classes,
            hop=scores.step_seconds,
            duration=seconds,
        )

    def require_frames(self) -> None:
        """Refuse a model that cannot give times."""
        if not self.model.scores_frames or len(set(self._hops.values())) > 1:
            raise InputError(
                f"{self.model.name} scores whole clips only; for events, use a model that gives "
                "times (docs/models.md lists them)"
            )

    @property
    def _hops(self) -> dict[str, float]:
        return {kind: own.hop / own.sample_rate for kind, own in self._extractors.items()}

    def _check_rate(self, sample_rate: int) -> None:
        """Refuse empty upper bands, unless the model has learned from such recordings."""
        top = max(
            spec.get("fmax", spec["sample_rate"] / 2) for spec in self.model.features.values()
        )
        if not self._any_rate and sample_rate < min(2 * top, self.model.lowest_rate or np.inf):
            raise BadRecordingError(
                f"its sample rate of {sample_rate} Hz holds nothing above {sample_rate / 2:g} Hz, "
                f"and the model listens up to {top:g} Hz; train with a lower features.fmax, or "
                "insist with --any-rate (any_rate=True)"
            )

    def _score(self, path: Path) -> tuple[Scores, float]:
        """Return the file's scores, and its length in seconds."""
        try:
            with checked_audio(path, max_minutes=60 * MAX_HOURS) as audio:
                self._check_rate(audio.sample_rate)
                blocks = audio.blocks(self.progress)
                features = extract_all(self._extractors, blocks, audio.sample_rate)
        except BadRecordingError as cause:
            raise InputError(f"{path}: {cause}") from None
        for note in audio.notes + [SILENT] * (not audio.energy):
            logger.warning("%s: %s", path, note)
        clips = {kind: Clips(rows, np.array([0, len(rows)])) for kind, rows in features.items()}
        return self.model.score(clips, self._hops), audio.seconds
