"""A compact description of a recording, by which its copies and excerpts are known."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

from weaksound.core.clips import Array
from weaksound.core.storage import create_hdf5, open_hdf5

MARK = np.dtype([("time", "<i4"), ("bits", "u1", 16)])
"""A moment, in milliseconds, and the chance detail of the sound there."""
MOST_IN_A_MODEL = 500_000
"""That is 10 MB."""


class Marks(NamedTuple):
    """A recording's length in milliseconds, and its marks in the order of time."""

    length: int
    marks: Array


def write_marks(group: h5py.Group, recordings: Sequence[Marks], most: float = math.inf) -> None:
    """Store them. If there are more than `most`, every second or third or so is kept."""
    marks = np.concatenate([np.zeros(0, MARK), *(recording.marks for recording in recordings)])
    ends = np.cumsum([len(recording.marks) for recording in recordings], dtype=int)
    step = max(1, math.ceil(len(marks) / most))
    group["lengths"] = np.array([recording.length for recording in recordings], int)
    group["ends"] = np.ceil(ends / step).astype(int)
    group["marks"] = marks[::step]


def read_marks(group: h5py.Group) -> list[Marks]:
    """Read what `write_marks` stored."""
    parts = np.split(group["marks"][:], group["ends"][:])[:-1]
    return list(map(Marks, group["lengths"][:].tolist(), parts))


def save_marks(path: Path, digests: list[str], recordings: Sequence[Marks]) -> None:
    """Write a corpus's marks, with the digest of each recording."""
    with create_hdf5(path, "marks", "What copies and excerpts of recordings are known by") as file:
        file["digests"] = np.array(digests, "S32")
        write_marks(file, recordings)


def load_marks(path: Path, digests: list[str]) -> list[Marks]:
    """Return the marks of some of a corpus's recordings; of identical ones only once."""
    with open_hdf5(path, "marks") as file:
        by_digest = dict(zip(file["digests"][:].astype(str), read_marks(file), strict=True))
    return [by_digest[digest] for digest in dict.fromkeys(digests)]
