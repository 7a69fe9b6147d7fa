"""Storing the vectors of one shard of an archive, each file's only once."""

import json
import logging
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from weaksound.audio.containers import BadRecordingError
from weaksound.core.clips import Array
from weaksound.core.contents import digest_file, digest_of, stamp_of
from weaksound.core.grid import Grid
from weaksound.core.storage import write_text
from weaksound.models.stored import StoredModel
from weaksound.store import shard as cache
from weaksound.store.axes import AxesFiles
from weaksound.store.reader import AudioReader, CompactAudio
from weaksound.store.sources import RowSource, rows_digest, sources_of

logger = logging.getLogger(__name__)


class ShardFile(NamedTuple):
    """What a shard knows about one of its files."""

    path: str
    stamp: str = ""
    key: str = ""
    """The digest of its bytes, which its vectors are stored under."""
    seconds: float | None = None
    sample_rate: int = 0
    notes: tuple[str, ...] = ()
    fault: str = ""
    """Why it has no vectors."""


def files_of(shard: cache.StoredShard) -> list[ShardFile]:
    """Return the files of an archive's shard."""
    return [ShardFile(**fields) for fields in json.loads(shard.file["files"][()])]


def grids_of(shard: cache.StoredShard) -> dict[str, Grid]:
    """Return when the vectors of each source lie."""
    return {key: Grid(*grid) for key, grid in json.loads(shard.file.attrs["grids"]).items()}


def archive_features(
    root: str,
    axes: list[AxesFiles],
    *,
    model: str | Path | None,
    paths: list[str],
    logic: str,
    device: str,
    receipt: Path,
) -> None:
    """Store the vectors of the files at `paths` beside `receipt`.

    They are made on the study's `axes`, or else on those of a stored `model`.
    """
    if model:
        sources = list(sources_of(StoredModel.load(Path(model))).values())
    else:
        sources = [own.load() for own in axes]
    path, origin = receipt.with_suffix(".h5"), digest_of([rows_digest(sources), logic])
    with cache.earlier_shards(path, origin) as earlier, cache.create_shard(path, origin) as writer:
        filler = _Filler(writer, earlier, sources, device)
        files = [filler.add(root, name) for name in paths]
        writer.file["files"] = json.dumps([file._asdict() for file in files])
        grids = grids_of(earlier[0]) if earlier else filler.reader.grids
        writer.file.attrs["grids"] = json.dumps(grids)
    logger.info("computed %d of %d files", filler.computed, len(files))
    held = [(file.path, file.key, file.fault) for file in files]
    write_text(receipt, json.dumps({"origin": origin, "files": digest_of(json.dumps(held))}))


class _Filler:
    """Adds files to a shard: by copying their vectors if any earlier shard has them."""

    def __init__(
        self,
        writer: cache.ShardWriter,
        earlier: list[cache.StoredShard],
        sources: list[RowSource],
        device: str,
    ) -> None:
        self._writer, self._earlier, self._sources, self._device = writer, earlier, sources, device
        usable = [file for shard in earlier for file in files_of(shard) if not file.fault]
        self._keys = {(file.path, file.stamp): file.key for file in usable}
        self._known = {file.key: file for file in usable}
        self.computed = 0

    @cached_property
    def reader(self) -> AudioReader:
        """Built only when a file needs it, since an encoder takes seconds to load."""
        return AudioReader(self._sources, self._device)

    def add(self, root: str, path: str) -> ShardFile:
        """Store a file's vectors, or return the reason that it has none."""
        file = Path(root, path)
        stamp = stamp_of(file)
        try:
            key = self._keys.get((path, stamp)) or _digest(file)
            if key not in self._writer.keys:
                self._store(file, key, stamp)
        except BadRecordingError as cause:
            return ShardFile(path, stamp, fault=str(cause))
        return self._known[key]._replace(path=path, stamp=stamp)

    def _store(self, file: Path, key: str, stamp: str) -> None:
        if stored := next((shard for shard in self._earlier if shard.is_intact(key)), None):
            self._writer.add(key, stored.pieces(key))
            return
        with self.reader.read(file) as audio:
            if stamp_of(file) != stamp:  # the vectors might not be those of `key`
                raise BadRecordingError("it changed while being read; run again")
            self._writer.add(key, _pieces(audio))
        notes = tuple(audio.notes)
        self._known[key] = ShardFile("", "", key, audio.seconds, audio.sample_rate, notes)
        self.computed += 1


def _digest(file: Path) -> str:
    if not os.path.isfile(file):
        raise BadRecordingError("unreadable (not a file, or a broken link)")
    try:
        return digest_file(file)
    except OSError as error:
        raise BadRecordingError(f"unreadable ({error.strerror})") from None


def _pieces(audio: CompactAudio) -> Iterator[tuple[str, Array]]:
    for source, rows in audio.rows.items():
        yield from cache.in_slices(source, rows)
