"""The features of whole recordings. They depend on audio alone, and each is computed once."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import h5py
import pandas as pd

from weaksound.clips import Array
from weaksound.core.errors import InputError
from weaksound.core.storage import create_hdf5, open_hdf5
from weaksound.corpus.audio import stream_waveform
from weaksound.corpus.catalogue import locate
from weaksound.features.kinds import make_extractor, resolve_sample_rate
from weaksound.features.weights import write_encoder
from weaksound.features.writing import LAYOUT, describe, write_clips

logger = logging.getLogger(__name__)

_ROWS_AT_ONCE = 2000


def write_recording_features(
    path: Path,
    root: Path,
    audio: pd.DataFrame,
    spec: dict[str, Any],
    *,
    logic: str,
    labels: Path,
    weights: dict[str, Array],
    device: str,
) -> None:
    """Write the features of each row of `audio`, with links to the file of their `labels`.

    Those that the last such file holds are copied from it, if settings, weights and `logic` agree.
    """
    spec = resolve_sample_rate(spec, audio)
    extractor = make_extractor(spec, weights, device)
    keys = audio["digest"] + "@" + audio["sample_rate"].astype(str)
    # A second name for the last file, since Snakemake deletes a job's output before it starts.
    last = path.with_name(f".last.{path.name}")
    with ExitStack() as stack:
        known: dict[str, tuple[int, int]] = {}
        with suppress(InputError):
            old = stack.enter_context(open_hdf5(last, "recordings"))
            origin = old.attrs["features"], old.attrs["logic"], old.attrs.get("fingerprint", "")
            if origin == (json.dumps(spec), logic, extractor.fingerprint):
                frames, offsets = old["frames"], old["offsets"][:]
                known = dict(zip(old["audio_keys"].asstr()[:], pairwise(offsets), strict=True))

        def pieces(source: Path, key: str) -> Iterator[Array]:
            if key not in known:
                return extractor.stream(stream_waveform(source, extractor.sample_rate))
            start, end = known[key]
            return (
                frames[row : min(row + _ROWS_AT_ONCE, end)]
                for row in range(start, end, _ROWS_AT_ONCE)
            )

        logger.info("computing %d of %d recordings", (~keys.isin(list(known))).sum(), len(keys))
        with create_hdf5(path, "recordings", f"Features of whole recordings. {LAYOUT}") as file:
            describe(file, spec, extractor)
            file.attrs["logic"] = logic
            write_encoder(file, weights)
            file.update(paths=list(audio["path"]), audio_keys=list(keys))
            for name in ("classes", "labels"):
                file[name] = h5py.ExternalLink(os.path.relpath(labels, path.parent), name)
            write_clips(file, map(pieces, locate(root, audio), keys), extractor)
    last.unlink(missing_ok=True)
    with suppress(OSError):  # a file system without hard links computes everything again
        last.hardlink_to(path)
