"""Checking a corpus's audio, and then joining what is known about it."""

import logging
import math
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from weaksound.audio.containers import BadRecordingError
from weaksound.audio.copies import Origins, find_origins
from weaksound.audio.low_rates import are_few_and_low, how_to_keep
from weaksound.audio.probe import TooLongError, checked_audio, probe
from weaksound.core.errors import InputError, some_of
from weaksound.core.marks import Marks
from weaksound.corpus.annotations import annotation_table
from weaksound.corpus.catalogue import Corpus, locate
from weaksound.corpus.listing import Listing
from weaksound.corpus.splits import QUARTERS
from weaksound.labels.editor_times import with_true_times
from weaksound.labels.label import unsure, within

logger = logging.getLogger(__name__)


class Index(NamedTuple):
    """The usable recordings: path, exemplar, seconds, sample_rate, rms, digest and original."""

    audio: pd.DataFrame
    minutes: tuple[float, float]
    """The limits on a recording's length under which the same ones are usable."""
    needed_rates: tuple[float, float]
    """Likewise, for the sample rate that the models need."""
    marks: list[Marks]
    """Of each recording."""


def index_audio(
    root: Path,
    files: pd.DataFrame,
    *,
    max_minutes: float,
    skip: bool = False,
    skip_key: str | None = None,
    similar: bool = True,
    needed_rate: float = 0,
    threads: int = 1,
) -> Index:
    """Decode `files` (path, exemplar), and report all the unusable ones at once.

    They are left out with `skip`, which is what the setting `skip_key` asks for. A recording's
    `original` is the first of its copies: the identical ones, and with `similar` the converted too.
    With `similar`, that of an excerpt is the recording that it was cut from.
    Those below `needed_rate` are left out if they are few, and far below the rest.
    """
    paths = locate(root, files)
    with ThreadPoolExecutor(threads) as pool:
        probes = [pool.submit(probe, path, max_minutes=max_minutes) for path in paths]
    rows, faults, notes, exemplar_is_bad, shortest_refused = [], [], [], False, math.inf
    for row, path, probed in zip(files.to_dict("records"), paths, probes, strict=True):
        try:
            rows.append(row | vars(probed.result()))
            notes += [f"{path}: {note}" for note in rows[-1].pop("notes")]
        except BadRecordingError as cause:
            faults.append(f"{path}: {cause}")
            exemplar_is_bad |= row["exemplar"]
            if isinstance(cause, TooLongError):
                shortest_refused = min(shortest_refused, cause.minutes)
    can_skip = skip_key and rows and not exemplar_is_bad
    if faults and not (skip and can_skip):
        fix = f", or set {skip_key}: skip" if can_skip else ""
        raise InputError(f"{len(faults)} files cannot be used. Replace them{fix}.{some_of(faults)}")
    for warning, lines in (
        ("Leaving out %d files:%s", faults),
        ("%d files are odd, but used:%s", notes),
    ):
        if lines:
            logger.warning(warning, len(lines), some_of(lines, len(lines)))

    audio = pd.DataFrame(rows)
    minutes = float(audio["seconds"].max()) / 60, shortest_refused
    audio, needed_rates = _without_low_rates(audio, needed_rate)
    origins = _origins(root, audio, similar=similar)
    audio["original"] = audio["path"].to_numpy()[origins.original]
    # One that only holds an exemplar stays, and the split keeps it from testing.
    is_exemplar = audio["exemplar"].to_numpy()
    copies = ~is_exemplar & np.isin(origins.first_copy, origins.first_copy[is_exemplar])
    if copies.any():
        logger.warning("%d recordings are copies of exemplars, and only train", copies.sum())
    audio = audio[~copies].reset_index(drop=True)
    return Index(audio.drop(columns="marks"), minutes, needed_rates, list(audio["marks"]))


def _without_low_rates(
    audio: pd.DataFrame, needed_rate: float
) -> tuple[pd.DataFrame, tuple[float, float]]:
    """Return the rest, and from what needed rate and up to what rate they would be the same."""
    low = audio[are_few_and_low(audio)]
    lacks_bands = low["sample_rate"] < needed_rate
    left_out, exemplars = low[lacks_bands & ~low["exemplar"]], low[lacks_bands & low["exemplar"]]
    if len(left_out):
        logger.warning(
            "Leaving out %d files whose low sample rate would narrow the band of all the others. "
            "To keep them, %s.%s",
            len(left_out),
            how_to_keep(left_out["sample_rate"].min()),
            _with_rates(left_out),
        )
    if len(exemplars):
        logger.warning(
            "These exemplars lack the upper bands of the recordings, but are used:%s",
            _with_rates(exemplars),
        )
    least = max(np.nextafter(low["sample_rate"][lacks_bands], math.inf), default=0)
    beyond = min(np.nextafter(low["sample_rate"][~lacks_bands], math.inf), default=math.inf)
    return audio.drop(left_out.index).reset_index(drop=True), (float(least), float(beyond))


def _with_rates(audio: pd.DataFrame) -> str:
    lines = [f"{file.path}: {file.sample_rate} Hz" for file in audio.itertuples()]
    return some_of(lines, len(audio))


def _origins(root: Path, audio: pd.DataFrame, *, similar: bool) -> Origins:
    same = audio.index.to_series().groupby(audio["digest"]).transform("first").to_numpy()
    origins = Origins(same, same)
    if similar:
        origins = find_origins(locate(root, audio), list(audio["marks"]), same)
    paths, is_excerpt = audio["path"].to_numpy(), origins.original != origins.first_copy
    is_copy = ~is_excerpt & (origins.original != np.arange(len(audio)))
    for warning, rows in (
        ("%d recordings are copies, and stay on one side of every split:%s", is_copy),
        ("%d recordings are excerpts, and stay with what they were cut from:%s", is_excerpt),
    ):
        if pairs := list(paths[rows] + " of " + paths[origins.original[rows]]):
            logger.warning(warning, len(pairs), some_of(pairs, 10))
    return origins


def listed_files(listing: Listing) -> pd.DataFrame:
    """Return the part of a listing that says nothing about labels."""
    rows = [(entry.path, entry.exemplar) for entry in listing.entries]
    return pd.DataFrame(rows, columns=["path", "exemplar"])


def annotate(name: str, root: Path, listing: Listing, audio: pd.DataFrame) -> Corpus:
    """Return the corpus of the usable recordings in `audio`, in that order."""
    _refuse_classes_of_low_rate(root, listing, audio)
    entry_of = {entry.path: entry for entry in listing.entries}
    listed, files = [entry_of[path] for path in audio["path"]], locate(root, audio)
    labels = with_true_times({file: e.labels for file, e in zip(files, listed, strict=True)})
    entries = [
        replace(entry, labels=tuple(within(labels[file], entry.path, seconds)))
        for entry, file, seconds in zip(listed, files, audio["seconds"], strict=True)
    ]
    known = pd.DataFrame(
        [(e.path, "|".join(e.classes), e.group, e.official_fold) for e in entries],
        columns=["path", "label", "group", "official_fold"],
    )
    annotations = annotation_table(entries)
    recordings = known.join(audio.drop(columns="path"))
    left_open = {e.path: [label[1:3] for label in unsure(e.labels)] for e in entries}
    left_open = {path: times for path, times in left_open.items() if times}
    return Corpus(
        name, root, recordings, annotations, listing.classes, listing.tagged, unsure=left_open
    )


def _refuse_classes_of_low_rate(root: Path, listing: Listing, audio: pd.DataFrame) -> None:
    """Let the user choose, where a class depends on the files that were left out for their rate."""
    used, lowest = set(audio["path"]), audio["sample_rate"][~audio["exemplar"]].min()
    recordings = [entry for entry in listing.entries if not entry.exemplar]
    sizes = Counter(name for entry in recordings for name in entry.classes)
    lost: dict[str, dict[str, int]] = {}
    for entry in recordings:
        rate = lowest if entry.path in used else _rate_of(root.expanduser() / entry.path)
        if rate < lowest:
            for name in entry.classes:
                lost.setdefault(name, {})[entry.path] = int(rate)
    for name, rates in lost.items():
        if sizes[name] >= QUARTERS and sizes[name] - len(rates) < max(QUARTERS, sizes[name] / 2):
            raise InputError(
                f"'{name}' cannot spare {len(rates)} of its {sizes[name]} recordings, whose sample "
                f"rate is far below the others'. Replace them, or narrow the band of all: "
                f"{how_to_keep(min(rates.values()))}.{some_of(list(rates))}"
            )


def _rate_of(path: Path) -> float:
    """Return a file's sample rate, from its header; infinity if it has none."""
    with suppress(BadRecordingError), checked_audio(path, max_minutes=math.inf) as sound:
        return sound.sample_rate
    return math.inf
