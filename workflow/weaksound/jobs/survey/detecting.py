"""Finding the events in some of an archive's files."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from weaksound.clips import Rows
from weaksound.core.errors import InputError
from weaksound.core.grid import Grid
from weaksound.corpus import probe
from weaksound.corpus.containers import BadRecordingError
from weaksound.features.cache import open_shard
from weaksound.inference.reading import AudioReader
from weaksound.inference.scorer import Scorer
from weaksound.jobs.survey.findings import FAILED, SCORED, SILENT, Finding, write_findings
from weaksound.jobs.survey.vectors import ShardFile, files_of, grids_of
from weaksound.models.stored import StoredModel


def detect(
    model: str | Path,
    root: str,
    shards: list[Path],
    decoding: dict[str, Any],
    any_rate: bool,
    *,
    unstored: list[str],
    device: str,
    findings: Path,
) -> None:
    """Score the vectors of the `shards`, or else the audio of the files whose rows are `unstored`.

    `decoding` holds the user's settings of the decoder.
    """
    detector = _Detector(StoredModel.load(Path(model), device), Path(root), decoding, any_rate)
    found = detector.in_shards(shards) if shards else detector.in_audio(unstored, device)
    write_findings(findings, found)


class _Detector:
    def __init__(
        self, model: StoredModel, root: Path, decoding: dict[str, Any], any_rate: bool
    ) -> None:
        self._scorer, self._decoder = Scorer(model), model.decoder.overridden(**decoding)
        self._root, self._any_rate = root, any_rate

    def in_shards(self, receipts: list[Path]) -> Iterator[Finding]:
        for receipt in receipts:
            with open_shard(receipt.with_suffix(".h5")) as shard:
                self._require_times(grids := grids_of(shard))
                for file in files_of(shard):
                    if file.fault:
                        yield Finding(file.path, None, FAILED, [file.fault], [])
                    else:
                        yield self._score(file, shard.rows(file.key), grids)

    def in_audio(self, paths: list[str], device: str) -> Iterator[Finding]:
        rounds = self._scorer.model.rounds_vectors
        reader = AudioReader(self._scorer.sources.values(), device, rounds=rounds)
        self._require_times(reader.grids)
        for path in paths:
            try:
                with reader.read(self._root / path, check_rate=self._check_rate) as audio:
                    file = ShardFile(
                        path, "", "", audio.seconds, audio.sample_rate, (*audio.notes,)
                    )
                    yield self._score(file, audio.rows, reader.grids)
            except BadRecordingError as cause:
                yield Finding(path, None, FAILED, [str(cause)], [])

    def _score(self, file: ShardFile, rows: Mapping[str, Rows], grids: dict[str, Grid]) -> Finding:
        assert file.seconds is not None
        if probe.SILENT in file.notes:
            return Finding(file.path, file.seconds, SILENT, list(file.notes), [])
        try:
            self._check_rate(file.sample_rate)
            scores = self._scorer.score(rows, grids)
            path = self._root / file.path
            found = self._scorer.detections(scores, path, file.seconds, self._decoder)
        except BadRecordingError as cause:
            return Finding(file.path, file.seconds, FAILED, [str(cause)], [])
        return Finding(file.path, file.seconds, SCORED, list(file.notes), found)

    def _check_rate(self, sample_rate: int) -> None:
        if not self._any_rate:
            self._scorer.check_rate(sample_rate)

    def _require_times(self, grids: dict[str, Grid]) -> None:
        if not self._scorer.gives_times(grids):
            raise InputError(
                f"survey.model: {self._scorer.model.name} scores whole clips only; choose a model "
                "that gives times, such as pretrained or mil"
            )
