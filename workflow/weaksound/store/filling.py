"""Filling a shard with recordings, each one's rows computed only once."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path

from weaksound.features.precision import agreed_precision
from weaksound.store.reader import MAX_HOURS, AudioReader
from weaksound.store.recording import Recording
from weaksound.store.shard import (
    Origin,
    ShardWriter,
    StoredShard,
    create_shard,
    earlier_shards,
    in_slices,
)
from weaksound.store.sources import RowSource

logger = logging.getLogger(__name__)


class RowMaker:
    """How one job makes rows. An encoder takes seconds to load, so it waits until needed."""

    def __init__(self, sources: Mapping[str, RowSource], version: str, device: str) -> None:
        self._sources, self._device = sources, device
        self.origin = Origin(sorted(sources), version)
        self.embeds = any(source.spec["kind"] == "embedding" for source in sources.values())

    @cached_property
    def reader(self) -> AudioReader:
        """What computes the rows."""
        return AudioReader(self._sources, self._device)


class Filler:
    """Gives a new shard its rows: from an earlier shard if it can, and else from the audio."""

    def __init__(self, writer: ShardWriter, earlier: list[StoredShard], maker: RowMaker) -> None:
        self.writer, self.earlier, self.computed = writer, earlier, 0
        self._maker = maker
        self._usable = [shard for shard in earlier if shard.has_origin(maker.origin)]
        writer.grids = self._usable[0].grids if self._usable else maker.reader.grids

    def copy(self, key: str) -> bool:
        """Take over the rows under a key, and return whether there were any."""
        if key in self.writer.keys:
            return True
        if stored := next((shard for shard in self._usable if shard.is_intact(key)), None):
            self.writer.add(key, stored.pieces(key))
        return stored is not None

    def compute(self, file: Path, max_hours: float = MAX_HOURS) -> Recording:
        """Store the rows of a file, or raise `BadRecordingError`."""
        with self._maker.reader.read(file, max_hours=max_hours) as recording:
            if recording.facts.key not in self.writer.keys:
                pieces = (in_slices(name, rows) for name, rows in recording.rows.items())
                self.writer.add(recording.facts.key, chain.from_iterable(pieces))
        self.computed += 1
        return recording.facts


@contextmanager
def filling(path: Path, maker: RowMaker) -> Iterator[Filler]:
    """Write the shard at `path` anew, from the files that it has had."""
    with earlier_shards(path) as earlier, create_shard(path, maker.origin) as writer:
        yield (filler := Filler(writer, earlier, maker))
        writer.file.attrs["precision"] = agreed_precision() if maker.embeds else ""
    logger.info("computed %d of %d files", filler.computed, len(writer.recordings))
