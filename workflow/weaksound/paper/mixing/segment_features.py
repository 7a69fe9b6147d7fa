"""Mixing a fold's segments at one overlap, and computing their features."""

import json
import os
from pathlib import Path
from typing import Any

from weaksound.audio.chosen_channel import chosen_channel
from weaksound.core.storage import create_hdf5, open_hdf5
from weaksound.corpus.catalogue import Corpus, locate
from weaksound.corpus.files import CorpusFiles
from weaksound.features.kinds import make_extractor, resolve_sample_rate
from weaksound.features.weights import read_encoder
from weaksound.paper.mixing.draws import SETS
from weaksound.paper.mixing.rendering import mix_set
from weaksound.store.writing import LAYOUT, describe, write_clips


def segment_features(
    corpus: CorpusFiles,
    draws: Path,
    spec: dict[str, Any],
    encoder: Path | None,
    *,
    overlap: int,
    background_root: str | None,
    features: Path,
    device: str,
) -> None:
    """Write the segments' features beside their layouts."""
    loaded = Corpus.load(corpus)
    spec = resolve_sample_rate(spec, loaded.recordings)
    extractor = make_extractor(spec, read_encoder(encoder), device)
    events = locate(loaded.root, loaded.recordings)
    about = f"Features of mixed segments. {LAYOUT} event_* are (segments, events)."
    with open_hdf5(draws, "draws") as source, create_hdf5(features, "segments", about) as file:
        describe(file, spec, extractor)
        for name in source:
            source.copy(name, file)
        settings = json.loads(source.attrs["settings"]) | {"n_ovl": overlap}
        file.attrs.update(corpus=loaded.name, settings=json.dumps(settings))
        file.attrs["corpus_root"] = _seen_from(features, loaded.root)
        if channel := chosen_channel():
            file.attrs["channel"] = json.dumps(channel)
        backgrounds = []
        if background_root:
            file.attrs["background_root"] = _seen_from(features, root := Path(background_root))
            backgrounds = [root.expanduser() / name for name in file["background_paths"].asstr()]
        for name in SETS:
            mixtures = mix_set(
                file[name],
                events,
                backgrounds,
                overlap=overlap,
                sample_rate=extractor.sample_rate,
                scratch=features.parent,
            )
            write_clips(file[name], ([extractor(mixture)] for mixture in mixtures), extractor)


def _seen_from(file: Path, folder: Path) -> str:
    """Return a path that holds from any working directory, and when the user's folder moves."""
    folder = folder.expanduser()
    return str(folder) if folder.is_absolute() else os.path.relpath(folder, file.parent)
