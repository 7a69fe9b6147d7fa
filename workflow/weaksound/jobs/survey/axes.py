"""Fitting a study's axes, once, on a bounded sample of its audio."""

import json
import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from weaksound.clips import Array, Clips
from weaksound.core.errors import InputError
from weaksound.core.seeds import derive_rng
from weaksound.core.storage import open_hdf5, write_text
from weaksound.corpus.audio import resampled
from weaksound.corpus.containers import BadRecordingError
from weaksound.corpus.probe import checked_audio
from weaksound.features.extractor import Extractor
from weaksound.features.kinds import make_extractor
from weaksound.features.reading import read_fingerprint, read_spec
from weaksound.features.weights import read_encoder
from weaksound.inference.axes import read_axes, write_axes
from weaksound.inference.sources import RowSource
from weaksound.jobs.job import digest_of
from weaksound.models.linear.projection import Projection

logger = logging.getLogger(__name__)

_CORPUS_ROWS = 12_000
_SECONDS_OF_A_FILE = 30


def fit_axes(
    features: Path,
    dimensions: int,
    seed: int,
    *,
    sample: list[str],
    logic: str,
    device: str,
    receipt: Path,
) -> None:
    """Keep the axes beside `receipt` if they fit these features, and otherwise fit new ones.

    They come from the corpus's `features`, and from the openings of a `sample` of the archive.
    """
    path = receipt.with_suffix(".h5")
    source = RowSource(read_spec(features), read_encoder(features), read_fingerprint(features))
    origin = digest_of([source.features_key, dimensions, seed, logic])
    if not _has_origin(path, origin):
        rng = derive_rng(seed, "axes")
        extractor = make_extractor(source.spec, source.weights, device)
        rows = [_corpus_rows(features, rng), *_archive_rows(sample, extractor)]
        logger.info("fitting on the corpus and on %d files of the archive", len(rows) - 1)
        projection = Projection.fit([Clips.of(rows)], dimensions, rng)
        write_axes(path, replace(source, projection=projection), origin)
    write_text(receipt, json.dumps({"key": read_axes(path)[0].key}))


def _has_origin(path: Path, origin: str) -> bool:
    try:
        return read_axes(path)[1] == origin
    except (InputError, OSError, KeyError):
        return False


def _corpus_rows(features: Path, rng: np.random.Generator) -> Array:
    with open_hdf5(features, "recordings") as file:
        frames = file["frames"]
        chosen = rng.choice(len(frames), min(len(frames), _CORPUS_ROWS), replace=False)
        return np.stack([frames[row] for row in np.sort(chosen)])


def _archive_rows(sample: list[str], extractor: Extractor) -> Iterator[Array]:
    for path in sample:
        # The job of its shard says what is wrong with a file.
        with suppress(BadRecordingError):
            if len(opening := _opening(Path(path), extractor.sample_rate)):
                yield extractor(opening)


def _opening(path: Path, sample_rate: int) -> Array:
    blocks = []
    with checked_audio(path, max_minutes=float("inf")) as sound:
        for block in sound.blocks():
            blocks.append(block)
            if sound.seconds >= _SECONDS_OF_A_FILE:
                break
    samples = np.concatenate(blocks)[: _SECONDS_OF_A_FILE * sound.sample_rate]
    return np.concatenate(list(resampled([samples], sound.sample_rate, sample_rate)))
