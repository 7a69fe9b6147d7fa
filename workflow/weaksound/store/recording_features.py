"""The features of a corpus's whole recordings: shard by shard, and then in one file."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import h5py
import pandas as pd

from weaksound.audio.containers import BadRecordingError
from weaksound.audio.probe import checked_audio
from weaksound.audio.waveforms import resampled
from weaksound.core.clips import Array
from weaksound.core.contents import digest_of
from weaksound.core.errors import InputError
from weaksound.core.storage import create_hdf5
from weaksound.core.tables import read_table, write_table
from weaksound.corpus.catalogue import locate
from weaksound.features.extractor import Extractor
from weaksound.features.kinds import make_extractor, resolve_sample_rate
from weaksound.features.weights import read_encoder, write_encoder
from weaksound.store import shard as cache
from weaksound.store.tree import key_of, lies_within
from weaksound.store.writing import DESCRIPTION, LAYOUT, checked_rows, describe, write_rows

logger = logging.getLogger(__name__)


def recording_features(
    root: str | Path,
    audio: Path,
    shard: int,
    spec: dict[str, Any],
    encoder: Path | None,
    *,
    table: Path,
    logic: str,
    device: str,
) -> None:
    """List a shard's recordings in `table`, and store their features beside it.

    Those that an earlier run has stored are copied, if the settings, weights and `logic` agree.
    """
    recordings = read_table(audio)
    spec = resolve_sample_rate(spec, recordings)
    extractor = make_extractor(spec, read_encoder(encoder), device)
    origin = digest_of([spec, logic, extractor.fingerprint])
    recordings = recordings.assign(file=locate(Path(root), recordings), key=_keys(recordings))
    own = recordings[[lies_within(key_of(str(file)), shard) for file in recordings["file"]]]

    path, computed = table.with_suffix(".h5"), 0
    with cache.earlier_shards(path, origin) as earlier, cache.create_shard(path, origin) as writer:
        describe(writer.file, spec, extractor)
        writer.file.attrs["units"] = extractor.units
        for file, key in own[["file", "key"]].drop_duplicates("key").to_numpy():
            if stored := next((other for other in earlier if other.is_intact(key)), None):
                writer.add(key, stored.pieces(key))
            else:
                writer.add(key, ((spec["kind"], rows) for rows in _compute(file, key, extractor)))
                computed += 1
    logger.info("computed %d of %d recordings", computed, len(own))
    write_table(table, own[["path", "key"]].assign(origin=origin))


def join_recordings(
    audio: Path, shards: list[Path], encoder: Path | None, *, features: Path, labels: Path
) -> None:
    """Write the features of each row of `audio`, with links to the file of their `labels`."""
    recordings = read_table(audio)
    keys = _keys(recordings)
    with ExitStack() as stack:
        opened = [stack.enter_context(cache.open_shard(own.with_suffix(".h5"))) for own in shards]
        shard_of = {key: shard for shard in opened for key in shard.places}
        if missing := list(recordings["path"][~keys.isin(list(shard_of))]):
            raise InputError(f"{missing[0]} was added during this run; run again")
        first = opened[0].file
        with create_hdf5(features, "recordings", f"Features of whole recordings. {LAYOUT}") as file:
            file.attrs.update({name: first.attrs[name] for name in DESCRIPTION})
            first.copy("frequencies", file)
            write_encoder(file, read_encoder(encoder))
            file.update(paths=list(recordings["path"]), audio_keys=list(keys))
            for name in ("classes", "labels"):
                file[name] = h5py.ExternalLink(os.path.relpath(labels, features.parent), name)
            clips = ((rows for _, rows in shard_of[key].pieces(key)) for key in keys)
            write_rows(file, clips, len(first["frequencies"]), first.attrs["units"])
    cache.remove_other_shards(shards)


def _keys(recordings: pd.DataFrame) -> pd.Series:
    return recordings["digest"] + "@" + recordings["sample_rate"].astype(str)


def _compute(file: Path, key: str, extractor: Extractor) -> Iterator[Array]:
    """Yield a recording's features, and make sure that it still is the one that was indexed."""
    try:
        with checked_audio(file, max_minutes=float("inf")) as sound:
            blocks = resampled(sound.blocks(), sound.sample_rate, extractor.sample_rate)
            for rows in extractor.stream(blocks):
                yield checked_rows(rows, extractor)
    except BadRecordingError as cause:
        raise InputError(f"{file}: {cause}") from None
    if f"{sound.digest}@{sound.sample_rate}" != key:
        raise InputError(f"{file} has changed since it was indexed; run again")
