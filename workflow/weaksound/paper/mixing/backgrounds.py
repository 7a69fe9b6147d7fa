"""Recorded noise under the segments: which stretch of which file, and how loud."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from weaksound.audio.waveforms import stream_waveform
from weaksound.core.clips import Array
from weaksound.core.errors import InputError
from weaksound.core.seeds import derive_rng

_LEAST_FILES = 3


def split_backgrounds(table: pd.DataFrame, *, fold: int, parts: int, seed: int) -> Array:
    """Return each file's set. As for events, part `fold` tests and the next one validates."""
    unit, distinct = pd.factorize(table["original"], sort=True)
    if len(distinct) < _LEAST_FILES:
        raise InputError(
            f"segments.background.source: training, validation and test each need a background "
            f"of their own, but there are {len(distinct)} distinct ones; add recordings"
        )
    parts = min(parts, len(distinct))
    part = (derive_rng(seed, "backgrounds").permutation(len(distinct)) % parts)[unit]
    in_sets = [part == fold % parts, part == (fold + 1) % parts]
    return np.select(in_sets, ["test", "validation"], "train")


def draw_backgrounds(
    pool: Array, seconds: Array, snr_db: list[float], *, segments: int, rng: np.random.Generator
) -> dict[str, Array]:
    """Return each segment's file, start and SNR. More segments leave the first ones unchanged."""
    which, where, level = rng.random((segments, 3)).T
    recording = pool[(which * len(pool)).astype(int)]
    return {
        "background_recording": recording,
        "background_start": where * seconds[recording],
        "background_snr_db": min(snr_db) + level * (max(snr_db) - min(snr_db)),
    }


def stretch_of(waveform: Array, start: int, length: int) -> Array:
    """Return `length` samples from `start`, going round again at the end."""
    return np.asarray(waveform[(start + np.arange(length)) % len(waveform)])


def gain_for(events: Array, noise: Array, snr_db: float) -> float:
    """Return the factor that puts `noise` `snr_db` below `events`, in RMS over the segment."""
    signal, background = (np.square(part, dtype=np.float64).sum() for part in (events, noise))
    return float(np.sqrt(signal / background) * 10 ** (-snr_db / 20)) if background else 0.0


def add_background(events: Array, noise: Array, gain: float) -> Array:
    """Return the finished segment."""
    return np.asarray(events + np.float32(gain) * noise)


@contextmanager
def decoded(paths: list[Path], sample_rate: int, scratch: Path) -> Iterator[list[Array]]:
    """Yield the recordings' waveforms, mapped from a file in `scratch`: noise can last hours."""
    with tempfile.TemporaryFile(dir=scratch) as file:
        ends = []
        for path in paths:
            file.writelines(block.tobytes() for block in stream_waveform(path, sample_rate))
            ends.append(file.tell() // np.float32().itemsize)
        file.flush()
        yield np.split(np.memmap(file, np.float32, "r"), ends[:-1]) if paths else []
