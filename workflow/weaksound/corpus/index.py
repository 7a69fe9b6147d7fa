"""Checking a corpus's audio, and then joining what is known about it."""

import logging
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from weaksound.core.errors import InputError
from weaksound.corpus.annotations import from_tags
from weaksound.corpus.catalogue import Corpus, locate
from weaksound.corpus.listing import Listing
from weaksound.corpus.probe import BadRecordingError, TooLongError, probe
from weaksound.corpus.tag_table import TAG_SEPARATOR

logger = logging.getLogger(__name__)


class Index(NamedTuple):
    """The usable recordings: path, exemplar, seconds, sample_rate, rms and digest."""

    audio: pd.DataFrame
    minutes: tuple[float, float]
    """The limits on a recording's length under which the same ones are usable."""


def index_audio(
    root: Path,
    files: pd.DataFrame,
    *,
    max_minutes: float,
    skip: bool = False,
    skip_key: str | None = None,
    threads: int = 1,
) -> Index:
    """Decode `files` (path, exemplar), and report all the unusable ones at once.

    They are left out with `skip`, which is what the setting `skip_key` asks for.
    """
    paths = locate(root, files)
    with ThreadPoolExecutor(threads) as pool:
        probes = [pool.submit(probe, path, max_minutes=max_minutes) for path in paths]
    rows, faults, exemplar_is_bad, shortest_refused = [], [], False, math.inf
    for row, path, probed in zip(files.to_dict("records"), paths, probes, strict=True):
        try:
            rows.append(row | asdict(probed.result()))
        except BadRecordingError as cause:
            faults.append(f"\n  {path}: {cause}")
            exemplar_is_bad |= row["exemplar"]
            if isinstance(cause, TooLongError):
                shortest_refused = min(shortest_refused, cause.minutes)
    can_skip = skip_key and rows and not exemplar_is_bad
    if faults and not (skip and can_skip):
        fix = f", or set {skip_key}: skip" if can_skip else ""
        raise InputError(f"{len(faults)} files cannot be used. Replace them{fix}.{''.join(faults)}")
    if faults:
        logger.warning("Leaving out %d files:%s", len(faults), "".join(faults))

    audio = pd.DataFrame(rows)
    minutes = float(audio["seconds"].max()) / 60, shortest_refused
    copies = ~audio["exemplar"] & audio["digest"].isin(audio["digest"][audio["exemplar"]])
    if copies.any():
        logger.warning("%d recordings are copies of exemplars, and only train", copies.sum())
    return Index(audio[~copies].reset_index(drop=True), minutes)


def listed_files(listing: Listing) -> pd.DataFrame:
    """Return the part of a listing that says nothing about labels."""
    rows = [(entry.path, entry.exemplar) for entry in listing.entries]
    return pd.DataFrame(rows, columns=["path", "exemplar"])


def annotate(name: str, root: Path, listing: Listing, audio: pd.DataFrame) -> Corpus:
    """Return the corpus of the usable recordings in `audio`, in that order."""
    entry_of = {entry.path: entry for entry in listing.entries}
    entries = [entry_of[path] for path in audio["path"]]
    known = pd.DataFrame(
        [(e.path, TAG_SEPARATOR.join(e.classes), e.group, e.official_fold) for e in entries],
        columns=["path", "label", "group", "official_fold"],
    )
    annotations = from_tags((entry.path, entry.classes) for entry in entries)
    recordings = known.join(audio.drop(columns="path"))
    return Corpus(name, root, recordings, annotations, listing.classes, listing.tagged)
