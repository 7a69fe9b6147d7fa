"""Computing the features of recordings and of mixed segments into HDF5."""

import json
import logging
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from weaksound.clips import Array, Clips
from weaksound.corpus.audio import read_waveform, stream_waveform
from weaksound.corpus.catalogue import Corpus
from weaksound.features.extractor import Extractor
from weaksound.features.kinds import make_extractor, resolve_sample_rate
from weaksound.segments.draws import SETS
from weaksound.segments.recipes import place_events, render
from weaksound.storage import create_hdf5, open_hdf5

logger = logging.getLogger(__name__)

_CLIPS_AT_ONCE = 100
_LAYOUT = "Item i is frames[offsets[i]:offsets[i + 1]], as (time, bands)."


def write_recording_features(path: Path, corpus: Corpus, spec: dict[str, Any]) -> None:
    """Write the features of every recording, unmixed, in the order of the corpus's table."""
    with create_hdf5(path, "recordings", f"Features of whole recordings. {_LAYOUT}") as file:
        extractor = _describe(file, corpus, spec)
        streams = (stream_waveform(path, extractor.sample_rate) for path in corpus.paths())
        _write_clips(file, map(extractor.stream, streams), extractor)
        file["labels"] = corpus.label_matrix()


def write_segment_features(
    path: Path, corpus: Corpus, draws: Path, spec: dict[str, Any], *, overlap: int
) -> None:
    """Mix a fold's draws at one overlap, and write their features beside their recipes."""
    description = f"Features of mixed segments. {_LAYOUT} event_* are (segments, events)."
    with open_hdf5(draws, "draws") as source, create_hdf5(path, "segments", description) as file:
        extractor, paths = _describe(file, corpus, spec), corpus.paths()
        file.attrs["settings"] = json.dumps(
            json.loads(source.attrs["settings"]) | {"n_ovl": overlap}
        )
        for name in SETS:
            source.copy(name, file)
            rows = source[name]["event_recording"][:]
            waveforms = {i: read_waveform(paths[i], extractor.sample_rate) for i in np.unique(rows)}
            lengths = np.array([[len(waveforms[i]) for i in row] for row in rows])
            onsets = place_events(lengths, overlap)
            for key, values in (("event_onset", onsets), ("event_length", lengths)):
                file[name].create_dataset(key, data=values).attrs["units"] = "samples"
            mixtures = (
                render([waveforms[i] for i in row], starts)
                for row, starts in zip(rows, onsets, strict=True)
            )
            _write_clips(file[name], map(extractor, mixtures), extractor)


def _describe(file: h5py.File, corpus: Corpus, spec: dict[str, Any]) -> Extractor:
    spec = resolve_sample_rate(spec, corpus.recordings)
    extractor = make_extractor(spec)
    file.attrs["corpus"] = corpus.name
    file.attrs["corpus_root"] = str(corpus.root)
    file.attrs["features"] = json.dumps(spec)
    file.attrs["sample_rate"] = extractor.sample_rate
    file.attrs["hop_seconds"] = extractor.hop / extractor.sample_rate
    file["classes"] = corpus.classes
    file["paths"] = list(corpus.recordings["path"])
    file.create_dataset("frequencies", data=extractor.frequencies).attrs["units"] = "Hz"
    return extractor


def _write_clips(group: h5py.Group, clips: Iterable[Array], extractor: Extractor) -> None:
    bands = len(extractor.frequencies)
    frames = group.create_dataset(
        "frames", (0, bands), np.float32, maxshape=(None, bands), chunks=(1024, bands)
    )
    frames.attrs["units"] = extractor.units
    offsets, remaining = [0], iter(clips)
    while batch := list(islice(remaining, _CLIPS_AT_ONCE)):
        joined, start = Clips.of(batch), offsets[-1]
        offsets.extend(start + joined.offsets[1:])
        frames.resize(offsets[-1], axis=0)
        frames[start:] = joined.frames
        logger.info("%s: %d done", group.name, len(offsets) - 1)
    group["offsets"] = np.array(offsets)
