"""The file that says which recordings each segment of a fold is made of."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from weaksound.core.errors import InputError
from weaksound.core.seeds import derive_rng
from weaksound.core.storage import create_hdf5
from weaksound.corpus.catalogue import Corpus
from weaksound.paper.mixing.backgrounds import draw_backgrounds
from weaksound.paper.mixing.layouts import draw_events
from weaksound.paper.mixing.settings import SegmentSettings

SETS = ("train", "validation", "test")


def write_draws(
    path: Path,
    corpus: Corpus,
    split: pd.DataFrame,
    settings: SegmentSettings,
    *,
    fold: int,
    seed: int,
    max_hours: float,
    backgrounds: pd.DataFrame | None = None,
) -> float:
    """Draw every segment's events, and return about how many hours they last.

    All overlaps and label counts of the fold share them. `backgrounds` has path, seconds and set.
    """
    seconds = corpus.recordings["seconds"].to_numpy()
    segments = sum(getattr(settings, name) for name in SETS)
    if (hours := segments * settings.events * seconds.mean() / 3600) > max_hours:
        raise InputError(
            f"segments: {segments} segments of these recordings last {hours:.4g} hours, over the "
            f"limit of {max_hours:g}; lower segments.train, or raise limits.mixture_hours"
        )
    event_class = corpus.label_matrix().argmax(axis=1)
    description = "The events of each segment, as (segments, events), by rising duration"
    with create_hdf5(path, "draws", description) as file:
        file.attrs["settings"] = json.dumps(settings.model_dump() | {"fold": fold, "seed": seed})
        file["classes"] = corpus.classes
        file["paths"] = list(corpus.recordings["path"])
        if backgrounds is not None:
            file["background_paths"] = list(backgrounds["path"])
        for name in SETS:
            pool = np.flatnonzero(split["set"] == name)
            if len(pool) < settings.events:
                raise InputError(
                    f"segments.events: the {name} set of fold {fold} has {len(pool)} recordings, "
                    f"too few for {settings.events} distinct events; lower it, or add recordings"
                )
            draws = draw_events(
                pool,
                seconds,
                segments=getattr(settings, name),
                events=settings.events,
                rng=derive_rng(seed, "draws", fold, name),
            )
            file[f"{name}/event_recording"] = draws
            file[f"{name}/event_class"] = event_class[draws]
            file[f"{name}/event_rms"] = corpus.recordings["rms"].to_numpy()[draws]
            if backgrounds is not None and settings.background:
                file[name].update(
                    draw_backgrounds(
                        np.flatnonzero(backgrounds["set"] == name),
                        backgrounds["seconds"].to_numpy(),
                        settings.background.snr_db,
                        segments=len(draws),
                        rng=derive_rng(seed, "backgrounds", fold, name),
                    )
                )
                file[name]["background_start"].attrs["units"] = "seconds"
    return float(hours)
