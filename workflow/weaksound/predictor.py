"""Using a stored model on audio files."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import soundfile

from weaksound.clips import Array, Clips
from weaksound.corpus.audio import stream_waveform
from weaksound.corpus.probe import BadRecordingError, probe
from weaksound.errors import InputError
from weaksound.evaluation.events import Event, find_events
from weaksound.features.kinds import make_extractor
from weaksound.models.stored import StoredModel

MAX_HOURS = 24


class Predictor:
    """A trained model, with the feature extraction that it was trained on.

    Audio is decoded and resampled block by block; only its features are held whole.
    `progress`, if set, is called with the seconds of audio that each block adds.
    """

    def __init__(self, path: str | Path, device: str = "cpu") -> None:
        self.model = StoredModel.load(Path(path), device)
        self.progress: Callable[[float], object] = lambda seconds: None
        self._extractors = {
            kind: make_extractor(spec) for kind, spec in self.model.features.items()
        }

    @property
    def classes(self) -> list[str]:
        """The names of the classes."""
        return self.model.classes

    def scores(self, audio: str | Path, *, one_class: bool = False) -> dict[str, float]:
        """Return a score from 0 to 1 per class.

        They sum to 1 if the model was trained on one class per recording, or with `one_class`.
        """
        clips = self._features(Path(audio))
        exclusive = one_class or self.model.single_label
        (row,) = self.model.classify(clips) if exclusive else self.model.tag(clips)
        return dict(zip(self.classes, row.tolist(), strict=True))

    def events(self, audio: str | Path) -> list[Event]:
        """Return (onset, offset, label) in seconds, by onset."""
        self.require_frames()
        mel, extractor = self._features(Path(audio))["mel"].frames, self._extractors["mel"]
        return find_events(
            self.model.score_frames(mel),
            self.model.thresholds,
            self.classes,
            hop=extractor.hop / extractor.sample_rate,
            duration=soundfile.info(audio).duration,
        )

    def require_frames(self) -> None:
        """Refuse a model that cannot give times."""
        if not self.model.scores_frames:
            raise InputError(
                f"{self.model.name} scores whole clips only; for events, use mil or lrm_nmd"
            )

    def _features(self, path: Path) -> dict[str, Clips]:
        try:
            probe(path, max_minutes=60 * MAX_HOURS, allow_silence=True)
        except BadRecordingError as cause:
            raise InputError(f"{path}: {cause}") from None
        features = {}
        for kind, extractor in self._extractors.items():
            frames = extractor.stream(self._blocks(path, extractor.sample_rate))
            features[kind] = Clips(frames, np.array([0, len(frames)]))
        return features

    def _blocks(self, path: Path, sample_rate: int) -> Iterator[Array]:
        for block in stream_waveform(path, sample_rate):
            self.progress(len(block) / sample_rate / len(self._extractors))
            yield block
