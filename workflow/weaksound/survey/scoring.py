"""A model's scores of some of an archive's files."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from weaksound.audio import probe
from weaksound.audio.containers import BadRecordingError
from weaksound.core.clips import Rows
from weaksound.core.errors import InputError
from weaksound.core.grid import Grid
from weaksound.core.scores import Scores
from weaksound.detector.scorer import Scorer
from weaksound.store.reader import AudioReader
from weaksound.store.shard import open_shard
from weaksound.store.vectors import ShardFile, files_of, grids_of
from weaksound.survey.batch import Batch


class Scored(NamedTuple):
    """A file has no scores if it has a fault, or is silent."""

    file: ShardFile
    scores: Scores | None = None


def scored_files(
    batch: Batch, scorer: Scorer, unstored: list[str], device: str
) -> Iterator[Scored]:
    """Yield the files of the batch's shards, or else the `unstored`, always in the same order."""
    check_rate = (lambda rate: None) if batch.any_rate else scorer.check_rate

    def score(file: ShardFile, rows: Mapping[str, Rows], grids: dict[str, Grid]) -> Scored:
        if probe.SILENT in file.notes:
            return Scored(file)
        try:
            check_rate(file.sample_rate)
        except BadRecordingError as cause:
            return Scored(file._replace(fault=str(cause)))
        return Scored(file, scorer.score(rows, grids))

    for receipt in batch.shards:
        with open_shard(receipt.with_suffix(".h5")) as shard:
            _require_times(scorer, grids := grids_of(shard))
            for file in files_of(shard):
                yield Scored(file) if file.fault else score(file, shard.rows(file.key), grids)
    if unstored:
        reader = AudioReader(scorer.sources.values(), device, rounds=scorer.model.rounds_vectors)
        _require_times(scorer, reader.grids)
        for path in unstored:
            try:
                with reader.read(Path(batch.root, path), check_rate=check_rate) as audio:
                    file = ShardFile(
                        path, "", "", audio.seconds, audio.sample_rate, (*audio.notes,)
                    )
                    yield score(file, audio.rows, reader.grids)
            except BadRecordingError as cause:
                yield Scored(ShardFile(path, fault=str(cause)))


def _require_times(scorer: Scorer, grids: dict[str, Grid]) -> None:
    if not scorer.gives_times(grids):
        raise InputError(
            f"survey.model: {scorer.model.name} scores whole clips only; choose a model that "
            "gives times, such as pretrained or mil"
        )
