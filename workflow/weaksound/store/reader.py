"""From an audio file to compact rows, in one pass and in bounded memory."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from weaksound.audio.probe import SILENT, checked_audio
from weaksound.core.errors import InputError
from weaksound.features.extractor import Extractor
from weaksound.features.kinds import make_extractor, stream_all
from weaksound.store.sources import RowSource
from weaksound.store.spooled_rows import SpooledRows

MAX_HOURS = 24


class CompactAudio(NamedTuple):
    """What is kept of a recording."""

    rows: dict[str, SpooledRows]
    """By the key of their source."""
    seconds: float
    sample_rate: int
    digest: str
    """Of the decoded samples, or empty."""
    notes: list[str]
    """What is odd about the file."""


class AudioReader:
    """Makes the rows of some sources. Those that share their features compute them once.

    Without `rounds`, vectors stay in float32, as models of release 0.1 scored them. The digest
    of a recording takes a tenth of the time, so it is only computed with `digests`.
    """

    def __init__(
        self,
        sources: Iterable[RowSource],
        device: str = "cpu",
        *,
        rounds: bool = True,
        digests: bool = False,
    ) -> None:
        self._sources, self._rounds = {source.key: source for source in sources}, rounds
        self._digests = digests
        by_features = {source.features_key: source for source in self._sources.values()}
        self._extractors = {key: _extractor(source, device) for key, source in by_features.items()}
        self.grids = {
            key: self._extractors[source.features_key].grid for key, source in self._sources.items()
        }

    @contextmanager
    def read(
        self,
        path: Path,
        *,
        check_rate: Callable[[int], object] = lambda sample_rate: None,
        progress: Callable[[float], object] = lambda seconds: None,
    ) -> Iterator[CompactAudio]:
        """Yield a file's rows, which last as long as the block; or raise `BadRecordingError`.

        `check_rate` may refuse the file before it is decoded. `progress` is called with the seconds
        that each block of audio adds.
        """
        with ExitStack() as stack:
            rows = {}
            for key, source in self._sources.items():
                dtype = source.dtype if self._rounds else np.float32
                rows[key] = stack.enter_context(closing(SpooledRows(dtype)))
            with checked_audio(path, max_minutes=60 * MAX_HOURS, digests=self._digests) as sound:
                check_rate(sound.sample_rate)
                pieces = stream_all(self._extractors, sound.blocks(progress), sound.sample_rate)
                for features_key, piece in pieces:
                    for key, source in self._sources.items():
                        if source.features_key == features_key:
                            rows[key].append(
                                source.projection(piece) if source.projection else piece
                            )
            notes = sound.notes if sound.energy else [*sound.notes, SILENT]
            yield CompactAudio(rows, sound.seconds, sound.sample_rate, sound.digest, notes)


def _extractor(source: RowSource, device: str) -> Extractor:
    extractor = make_extractor(source.spec, source.weights, device)
    if source.fingerprint and extractor.fingerprint != source.fingerprint:
        raise InputError(
            f"the model was trained on other weights than '{source.spec['kind']}' has now; "
            "put those back, or train it again in a new study"
        )
    return extractor
