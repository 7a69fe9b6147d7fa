"""A corpus's recordings as vectors, which are made from its stored features as they are read."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from weaksound.core.clips import Array, Rows
from weaksound.corpus.catalogue import Corpus, locate
from weaksound.features.projection import Projection
from weaksound.store.features_file import read_grid, recording_rows
from weaksound.store.recording import OpenRecording
from weaksound.store.recording_features import indexed
from weaksound.store.sources import RowSource


def corpus_recordings(corpus: Corpus, features: Path, source: RowSource) -> Iterator[OpenRecording]:
    """Yield all of a corpus's recordings but its exemplars."""
    assert source.projection is not None
    index, grids = corpus.recordings, {source.key: read_grid(features)}
    parts = indexed(index), locate(corpus.root, index), recording_rows(features), index["exemplar"]
    for facts, file, rows, is_exemplar in zip(*parts, strict=True):
        if not is_exemplar:
            yield OpenRecording(
                facts, file, {source.key: _Projected(rows, source.projection)}, grids
            )


@dataclass(frozen=True)
class _Projected:
    features: Rows
    projection: Projection

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, rows: slice) -> Array:
        return self.projection(self.features[rows])
