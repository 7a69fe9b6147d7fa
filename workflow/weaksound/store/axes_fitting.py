"""Fitting a study's axes, once, on a bounded sample of its audio."""

import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from weaksound.audio.containers import BadRecordingError
from weaksound.audio.low_rates import are_few_and_low
from weaksound.audio.probe import checked_audio
from weaksound.core.clips import Array, Clips
from weaksound.core.contents import digest_of
from weaksound.core.errors import InputError
from weaksound.core.seeds import derive_rng
from weaksound.core.storage import write_text
from weaksound.features.kinds import make_extractor, resolve_sample_rate
from weaksound.features.projection import Projection
from weaksound.features.weights import read_encoder
from weaksound.store.axes import read_axes, write_axes
from weaksound.store.features_file import read_fingerprint, read_spec, recording_rows
from weaksound.store.reader import AudioReader
from weaksound.store.sources import RowSource

logger = logging.getLogger(__name__)

_CORPUS_ROWS = 12_000
_ARCHIVE_SECONDS, _LEAST_SECONDS_OF_A_FILE = 1800, 30
"""The archive gives twice as much where there is no corpus."""


def fit_axes(
    features: Path | dict[str, Any],
    encoder: Path | None,
    dimensions: int,
    seed: int,
    *,
    sample: list[str],
    version: str,
    device: str,
    receipt: Path,
) -> None:
    """Keep the axes beside `receipt` if they fit these features, and otherwise fit new ones.

    They come from the openings of a `sample` of the archive, and from the corpus's `features`.
    Without a corpus, `features` are the settings, and the sample decides their sample rate.
    """
    path, weights = receipt.with_suffix(".h5"), read_encoder(encoder)
    audio = None
    if isinstance(features, Path):
        stated = spec = read_spec(features)
        fingerprint = read_fingerprint(features)
    elif len(audio := _chosen(sample, 2 * _ARCHIVE_SECONDS)):
        stated, spec = features, resolve_sample_rate(features, audio)
        fingerprint = make_extractor(spec, weights, device).fingerprint
    else:
        raise InputError(
            f"None of {len(sample)} files of the archive can be read, such as {sample[0]}"
        )
    origin = digest_of([stated, fingerprint, dimensions, seed, version])
    if not _has_origin(path, origin):
        audio = _chosen(sample, _ARCHIVE_SECONDS) if audio is None else audio
        rng = derive_rng(seed, "axes")
        reader = AudioReader({"features": RowSource(spec, weights)}, device)
        logger.info("fitting on %d files of the archive, and on any corpus", len(audio))
        openings = [_opening_rows(file.path, file.seconds, reader) for file in audio.itertuples()]
        rows = [*openings, _corpus_rows(features, rng)] if isinstance(features, Path) else openings
        projection = Projection.fit([Clips.of(rows)], dimensions, rng)
        lowest_rate = int(audio["sample_rate"].to_numpy().min(initial=spec["sample_rate"]))
        source = RowSource(spec, weights, fingerprint, projection)
        unheard = [projection(opening) for opening in openings]
        write_axes(path, source, origin, version, lowest_rate, unheard)
    write_text(receipt, json.dumps({"key": read_axes(path)[0].key}))


def _has_origin(path: Path, origin: str) -> bool:
    try:
        return read_axes(path)[1] == origin
    except (InputError, OSError, KeyError):
        return False


def _corpus_rows(features: Path, rng: np.random.Generator) -> Array:
    recordings = recording_rows(features)
    offsets = np.cumsum([0, *map(len, recordings)])
    chosen = np.sort(rng.choice(offsets[-1], min(offsets[-1], _CORPUS_ROWS), replace=False))
    numbers = np.searchsorted(offsets, chosen, "right") - 1
    places = zip(numbers.tolist(), (chosen - offsets[numbers]).tolist(), strict=True)
    return np.concatenate([recordings[number][row : row + 1] for number, row in places])


def _chosen(sample: list[str], seconds: float) -> pd.DataFrame:
    """Return as many files as fill `seconds`: path, seconds to use, and sample rate.

    A few of a low rate are not among them. The survey names those, and does not score them.
    """
    of_a_file, rows = max(_LEAST_SECONDS_OF_A_FILE, seconds / len(sample)), []
    for path in sample:
        # The job of its shard says what is wrong with a file.
        with suppress(BadRecordingError):
            samples, rate = _opening(path, of_a_file)
            rows.append((path, len(samples) / rate, rate))
            if (seconds := seconds - len(samples) / rate) <= 0:
                break
    audio = pd.DataFrame(rows, columns=["path", "seconds", "sample_rate"]).assign(exemplar=False)
    return audio[~are_few_and_low(audio)] if rows else audio


def _opening_rows(path: str, seconds: float, reader: AudioReader) -> Array:
    samples, rate = _opening(path, seconds)
    return np.concatenate([rows for _, rows in reader.pieces([samples], rate)])


def _opening(path: str, seconds: float) -> tuple[Array, int]:
    """Return a file's first sound. What a triggered recorder has skipped shapes no axes."""
    blocks, samples = list[Array](), 0
    with checked_audio(Path(path), max_minutes=float("inf"), digests=False) as sound:
        for block in sound.blocks():
            if blocks and sound.sound.is_gated and not block.any():
                continue
            blocks.append(block)
            if (samples := samples + len(block)) >= seconds * sound.sample_rate:
                break
    return np.concatenate(blocks)[: round(seconds * sound.sample_rate)], sound.sample_rate
