"""The one place where a recording becomes rows: in one pass, and in bounded memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np

from weaksound.audio.probe import CheckedAudio, checked_audio
from weaksound.audio.waveforms import Audio, Samples
from weaksound.core.clips import Array
from weaksound.core.errors import InputError
from weaksound.features.extractor import Extractor
from weaksound.features.kinds import make_extractor, stream_all
from weaksound.store.recording import OpenRecording, Recording, key_of_samples, todays_reading
from weaksound.store.sources import RowSource
from weaksound.store.spooled_rows import SpooledRows
from weaksound.store.writing import checked_rows

MAX_HOURS = 24
_MOST_KEPT_SAMPLES = 1 << 28
"""A gigabyte of temporary space, or an hour and a half at 48 kHz."""


class AudioReader:
    """Makes the rows of some named sources. Those that share their features compute them once.

    Without `rounds`, vectors stay in float32. The digest of a recording takes a tenth of the time,
    so it is only computed with `digests`.
    """

    def __init__(
        self,
        sources: Mapping[str, RowSource],
        device: str = "cpu",
        *,
        rounds: bool = True,
        digests: bool = True,
    ) -> None:
        self._sources, self._rounds, self._digests = sources, rounds, digests
        by_features = {source.features_key: source for source in sources.values()}
        self._extractors = {key: _extractor(source, device) for key, source in by_features.items()}
        self.grids = {name: self.extractor_of(name).grid for name in sources}

    def extractor_of(self, name: str) -> Extractor:
        """Return what computes the features of one source."""
        return self._extractors[self._sources[name].features_key]

    @contextmanager
    def read(
        self,
        path: Path,
        *,
        keeps_samples: bool = False,
        max_hours: float = MAX_HOURS,
        check_rate: Callable[[int], object] = lambda sample_rate: None,
        progress: Callable[[float], object] = lambda seconds: None,
    ) -> Iterator[OpenRecording]:
        """Yield a file's rows, which last as long as the block; or raise `BadRecordingError`.

        With `keeps_samples` its audio need not be decoded again, unless it is very long.
        `check_rate` may refuse the file before it is decoded. `progress` is called with the seconds
        that each block of audio adds.
        """
        with ExitStack() as stack:
            rows = {
                name: stack.enter_context(closing(SpooledRows(self._dtype_of(name))))
                for name in self._sources
            }
            kept = stack.enter_context(closing(SpooledRows(np.float32)))
            with checked_audio(path, max_minutes=60 * max_hours, digests=self._digests) as sound:
                check_rate(rate := sound.sample_rate)
                blocks = sound.blocks(progress)
                blocks = _keeping(blocks, kept) if keeps_samples else blocks
                for name, piece in self.pieces(blocks, rate):
                    rows[name].append(piece)
                for _ in blocks:  # with no source, nothing has read them
                    pass
            audio: Audio = Samples(kept, rate) if len(kept) == sound.samples else path
            yield OpenRecording(facts_of(sound), audio, rows, self.grids)

    def pieces(self, blocks: Iterable[Array], sample_rate: int) -> Iterator[tuple[str, Array]]:
        """Yield the rows of some mono audio in bounded pieces, each with its source's name."""
        for features_key, piece in stream_all(self._extractors, blocks, sample_rate):
            features = checked_rows(piece, self._extractors[features_key])
            for name, source in self._sources.items():
                if source.features_key == features_key:
                    rows = source.projection(features) if source.projection else features
                    yield name, rows.astype(self._dtype_of(name), copy=False)

    def _dtype_of(self, name: str) -> type[np.float16 | np.float32]:
        """Vectors are of bounded length, and features of any size."""
        return np.float16 if self._rounds and self._sources[name].projection else np.float32


def decoded_whole(path: Path) -> CheckedAudio:
    """Read a file only for what that tells of it, or raise `BadRecordingError`."""
    with checked_audio(path, max_minutes=60 * MAX_HOURS) as sound:
        for _ in sound.blocks():
            pass
    return sound


def facts_of(audio: CheckedAudio) -> Recording:
    """Return what is known of a file that has been read to its end."""
    unusable, notes = audio.health()
    return Recording(
        str(audio.sound.path),
        audio.digest,
        audio.seconds,
        audio.sample_rate,
        (*audio.notes, *notes),
        key=key_of_samples(audio.digest, audio.sample_rate),
        unusable=tuple(unusable),
        is_blank=not audio.energy,
        reading=todays_reading(),
    )


def _keeping(blocks: Iterable[Array], kept: SpooledRows) -> Iterator[Array]:
    for block in blocks:
        if len(kept) < _MOST_KEPT_SAMPLES:
            kept.append(block)
        yield block


def _extractor(source: RowSource, device: str) -> Extractor:
    extractor = make_extractor(source.spec, source.weights, device)
    if source.fingerprint and extractor.fingerprint != source.fingerprint:
        raise InputError(
            f"the model was trained on other weights than '{source.spec['kind']}' has now; "
            "put those back, or train it again in a new study"
        )
    return extractor
