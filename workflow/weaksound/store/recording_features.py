"""The features of a corpus's whole recordings: stored in shards, and shown as one file."""

import math
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

from weaksound.audio.containers import BadRecordingError
from weaksound.core.contents import digest_of
from weaksound.core.errors import InputError
from weaksound.core.storage import create_hdf5
from weaksound.core.tables import read_table, write_table
from weaksound.corpus.catalogue import locate
from weaksound.features.kinds import resolve_sample_rate
from weaksound.features.weights import read_encoder, write_encoder
from weaksound.store.filling import RowMaker, filling
from weaksound.store.recording import Recording, key_of_samples
from weaksound.store.shard import Origin, open_shard, remove_other_shards
from weaksound.store.sources import RowSource
from weaksound.store.tree import key_of, lies_within
from weaksound.store.writing import DESCRIPTION, LAYOUT, describe


def recording_features(
    root: str | Path,
    audio: Path,
    shard: int,
    spec: dict[str, Any],
    encoder: Path | None,
    *,
    table: Path,
    view: Path,
    logic: str,
    device: str,
) -> None:
    """List a shard's recordings in `table`, and store their features beside it.

    Those that an earlier run has stored are copied, if the settings, weights and `logic` agree.
    """
    index = read_table(audio)
    spec = resolve_sample_rate(spec, index)
    maker = RowMaker({spec["kind"]: RowSource(spec, read_encoder(encoder))}, logic, device)
    extractor = maker.reader.extractor_of(spec["kind"])
    maker.origin = Origin([spec["kind"]], digest_of([spec, logic, extractor.fingerprint]))

    with filling(table.with_suffix(".h5"), maker) as filler:
        describe(filler.writer.file, spec, extractor)
        filler.writer.file.attrs["units"] = extractor.units
        for file, recording in zip(locate(Path(root), index), indexed(index), strict=True):
            if not lies_within(key_of(str(file)), shard):
                continue
            try:
                key = (
                    recording.key
                    if filler.copy(recording.key)
                    else filler.compute(file, math.inf).key
                )
            except BadRecordingError as cause:
                raise InputError(f"{file}: {cause}") from None
            if key != recording.key:
                raise InputError(f"{file} has changed since it was indexed; run again")
            filler.writer.recordings.append(recording)
        before = list(filler.earlier[0].places) if filler.earlier else []
        if filler.computed or list(filler.writer.keys) != before:
            view.unlink(missing_ok=True)  # it would show other rows than it names
    rows = [
        (written.path, written.key, filler.writer.keys[written.key])
        for written in filler.writer.recordings
    ]
    listed = pd.DataFrame(rows, columns=["path", "key", "checksum"])
    write_table(table, listed.assign(version=maker.origin.version))


def join_recordings(
    audio: Path, shards: list[Path], encoder: Path | None, *, features: Path, labels: Path
) -> None:
    """Write a view of the shards in the order of `audio`, with links to the file of `labels`."""
    recordings, files = indexed(read_table(audio)), [table.with_suffix(".h5") for table in shards]
    with ExitStack() as stack:
        opened = [stack.enter_context(open_shard(file)) for file in files]
        places = {
            key: (number, shard.rows_of(key))
            for number, shard in enumerate(opened)
            for key in shard.places
        }
        if missing := [recording.path for recording in recordings if recording.key not in places]:
            raise InputError(f"{missing[0]} was added during this run; run again")
        numbers, spans = zip(*(places[recording.key] for recording in recordings), strict=True)
        first, names = opened[0].file, [os.path.relpath(file, features.parent) for file in files]
        (kind,) = opened[0].grids
        with create_hdf5(features, "recordings", f"Features of whole recordings. {LAYOUT}") as file:
            file.attrs.update({name: first.attrs[name] for name in (*DESCRIPTION, "precision")})
            file.attrs["contents"] = digest_of([table.read_text("utf-8") for table in shards])
            first.copy("frequencies", file)
            write_encoder(file, read_encoder(encoder))
            file["paths"] = [recording.path for recording in recordings]
            file["audio_keys"] = [recording.key for recording in recordings]
            for name in ("classes", "labels"):
                file[name] = h5py.ExternalLink(os.path.relpath(labels, features.parent), name)
            file["offsets"] = np.cumsum([0, *map(len, spans)])
            file.update(shards=names, shard=numbers, shard_row=[span.start for span in spans])
            sources = [
                h5py.VirtualSource(
                    name, f"rows/{kind}/frames", shard.file[f"rows/{kind}/frames"].shape
                )
                if shard.places
                else None
                for name, shard in zip(names, opened, strict=True)
            ]
            pieces = [(sources[number], span) for number, span in zip(numbers, spans, strict=True)]
            _write_view(file, pieces)
            file["frames"].attrs["units"] = first.attrs["units"]
    remove_other_shards([*shards, *files])


def indexed(index: pd.DataFrame) -> list[Recording]:
    """Return the recordings of a corpus's index."""
    facts = index[["path", "digest", "seconds", "sample_rate"]].to_numpy()
    return [
        Recording(path, digest, seconds, rate, key=key_of_samples(digest, rate))
        for path, digest, seconds, rate in facts
    ]


def _write_view(file: h5py.File, stretches: list[tuple[h5py.VirtualSource, range]]) -> None:
    """Make `frames` show the stretches end to end; as NaN, where a shard has been taken away."""
    shape = file["offsets"][-1], len(file["frequencies"])
    layout, start = h5py.VirtualLayout(shape, np.float32), 0
    layout.dcpl.set_obj_track_times(False)  # so that the same view has the same bytes
    for source, span in stretches:
        layout[start : start + len(span)] = source[span.start : span.stop]
        start += len(span)
    file.create_virtual_dataset("frames", layout, fillvalue=np.nan)
