"""The formats in which ``weaksound predict`` prints."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from weaksound.audio.headers import read_headers
from weaksound.audio.provenance import provenance_of
from weaksound.core.decoder import Decoder, Detection
from weaksound.predictor import Analysis, Predictor
from weaksound.survey import raven
from weaksound.survey.calendar import Calendar
from weaksound.survey.event_table import COLUMNS, detection_rows


class Format(ABC):
    """A table that grows by the rows of one file at a time."""

    header: tuple[str, ...] = ()
    delimiter = "\t"

    @abstractmethod
    def rows(self, analysis: Analysis, found: list[Detection]) -> Sequence[Sequence[object]]:
        """Return the rows of the next file."""


class ClipScores(Format):
    """A row for each file, with a score for each class."""

    delimiter = ","

    def __init__(self, predictor: Predictor, *, one_class: bool) -> None:
        self._predictor, self._one_class = predictor, one_class
        self.header = ("path", *predictor.classes)

    def rows(self, analysis: Analysis, found: list[Detection]) -> list[list[str]]:
        """Return the file's one row."""
        scores = self._predictor.clip_scores(analysis, one_class=self._one_class)
        return [[str(analysis.path), *(f"{score:.6g}" for score in scores)]]


class EventFormat(Format):
    """A row for each event in the files and folders `audio`."""

    def __init__(self, predictor: Predictor, decoder: Decoder, audio: list[Path]) -> None:
        self._predictor, self._decoder, self._audio = predictor, decoder, audio


class Audacity(EventFormat):
    """Audacity reads three columns, for one file. sed_eval also reads four, with the file first."""

    def rows(self, analysis: Analysis, found: list[Detection]) -> list[list[str]]:
        """Return the onset, offset and label of each event."""
        is_one_file = len(self._audio) == 1 and not self._audio[0].is_dir()
        name = [] if is_one_file else [str(analysis.path)]
        return [
            [*name, f"{onset:.3f}", f"{offset:.3f}", label] for (onset, offset, label), _ in found
        ]


class Raven(EventFormat):
    """One selection table for all the files."""

    header = raven.COLUMNS

    @cached_property
    def _selections(self) -> raven.Selections:
        return raven.Selections(self._decoder.doubtful_classes)

    def rows(self, analysis: Analysis, found: list[Detection]) -> list[list[object]]:
        """Return a selection for each event."""
        top = min(self._predictor.top_hertz, analysis.sample_rate / 2)
        unheard = [(detection, False) for detection in found]
        return self._selections.rows(analysis.path, analysis.seconds, top, unheard)


class Csv(EventFormat):
    """The columns of a survey's ``detections.csv``, but for `heard`."""

    header = COLUMNS
    delimiter = ","

    def rows(self, analysis: Analysis, found: list[Detection]) -> list[list[str]]:
        """Return each event with its site and its time of day."""
        named = [path for path in self._audio if path in analysis.path.parents]
        folder = named[0] if named else analysis.path.parent
        below = analysis.path.relative_to(folder).as_posix()
        site, start, _ = provenance_of(below, folder, read_headers(analysis.path))
        return detection_rows(str(analysis.path), site, start, found, Calendar())


EVENT_FORMATS: dict[str, type[Audacity | Raven | Csv]] = {
    "audacity": Audacity,
    "raven": Raven,
    "csv": Csv,
}
