"""Rows that move from memory to a temporary file once they are many."""

import math
import tempfile
from typing import Any

import numpy as np

from weaksound.core.clips import Array

_BYTES_IN_MEMORY = 4 << 20


class SpooledRows:
    """An array that is appended to, and then read in slices."""

    def __init__(self, dtype: type[np.floating[Any]]) -> None:
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 (see `close`)
        self._dtype, self._count = np.dtype(dtype), 0
        self._row_shape: tuple[int, ...] = ()

    def append(self, rows: Array) -> None:
        """Add rows at the end. All of them are added before any is read."""
        self._file.write(np.ascontiguousarray(rows, self._dtype).data)
        self._count += len(rows)
        self._row_shape = rows.shape[1:]

    def close(self) -> None:
        """Give up the memory or the file."""
        self._file.close()

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, rows: slice) -> Array:
        start, stop, _ = rows.indices(self._count)
        values = np.empty((stop - start, *self._row_shape), self._dtype)
        self._file.seek(start * math.prod(self._row_shape) * self._dtype.itemsize)
        self._file.readinto(values.data)
        return values
