"""The recordings that a search reads, as vectors: of an archive, of a corpus, and of exemplars."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from weaksound.core.clips import Array, Rows
from weaksound.core.grid import Grid
from weaksound.corpus.catalogue import Corpus, locate
from weaksound.detector.search.files import CorpusAudio
from weaksound.detector.search.known import Known
from weaksound.features.projection import Projection
from weaksound.store.features_file import open_rows, read_grid
from weaksound.store.shard import open_shard
from weaksound.store.vectors import files_of, grids_of


class Recording(NamedTuple):
    """Its vectors can be read only until the next recording is asked for."""

    path: str
    file: str
    seconds: float
    sample_rate: int
    digest: str
    vectors: Rows
    grid: Grid

    def rows_around(self, onset: float, offset: float) -> slice:
        """Return the rows whose middles lie between two times, or else the nearest one."""
        first, last = (np.array([onset, offset]) - self.grid.centres(np.zeros(1))) / self.grid.step
        start = int(
            np.clip(min(np.ceil(first), round((first + last) / 2)), 0, len(self.vectors) - 1)
        )
        return slice(start, int(np.clip(np.floor(last) + 1, start + 1, len(self.vectors))))

    def known(self, label: str, present: bool, onset: float, offset: float) -> Known:
        """Return that a class is, or is not, in some of it."""
        return Known(label, present, onset, offset, self.file, self.seconds, self.digest)

    def read(self, rows: slice) -> Array:
        """Return some of its vectors."""
        return np.asarray(self.vectors[rows], np.float32)


def stored_recordings(root: str, receipts: list[Path]) -> Iterator[Recording]:
    """Yield the usable files of some shards."""
    for receipt in receipts:
        with open_shard(receipt.with_suffix(".h5")) as shard:
            ((source, grid),) = grids_of(shard).items()
            for file in files_of(shard):
                if file.seconds and not file.fault:
                    facts = os.path.join(root, file.path), file.seconds, file.sample_rate, file.key
                    yield Recording(file.path, *facts, shard.rows(file.key)[source], grid)


def corpus_recordings(audio: CorpusAudio, projection: Projection) -> Iterator[Recording]:
    """Yield all of a corpus's recordings but its exemplars."""
    corpus, grid = Corpus.load(audio.files), read_grid(audio.features)
    table = corpus.recordings.assign(file=locate(corpus.root, corpus.recordings))
    with open_rows(audio.features) as features:
        for own, rows in zip(table.itertuples(), features, strict=True):
            if not own.exemplar:
                facts = own.path, str(own.file), own.seconds, own.sample_rate, own.digest
                yield Recording(*facts, _Projected(rows, projection), grid)


@dataclass(frozen=True)
class _Projected:
    features: Rows
    projection: Projection

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, rows: slice) -> Array:
        return self.projection(self.features[rows])
