"""Feature matrices of unequal length, stored end to end."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


class Rows(Protocol):
    """A (rows, columns) array, which may be on disk until a slice of it is asked for."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice, /) -> Array: ...


@dataclass(frozen=True)
class Clips:
    """Clip ``i`` is ``frames[offsets[i]:offsets[i + 1]]``, of shape (time, bands)."""

    frames: Array
    offsets: Array

    @classmethod
    def of(cls, clips: Iterable[Array]) -> "Clips":
        """Join one or more (time, bands) arrays."""
        arrays = list(clips)
        offsets = np.cumsum([0, *map(len, arrays)])
        return cls(np.concatenate(arrays, dtype=np.float32), offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> Array:
        return self.frames[self.offsets[index] : self.offsets[index + 1]]

    def __iter__(self) -> Iterator[Array]:
        return (self[index] for index in range(len(self)))

    @property
    def lengths(self) -> Array:
        """Frames per clip."""
        return np.diff(self.offsets)

    @property
    def bands(self) -> int:
        """Values per frame."""
        return int(self.frames.shape[1])

    def head(self, count: int) -> "Clips":
        """Return a view of the first `count` clips, or of all if there are fewer."""
        offsets = self.offsets[: count + 1]
        return Clips(self.frames[: offsets[-1]], offsets)

    def take(self, indices: Iterable[int]) -> "Clips":
        """Return a copy of the chosen clips."""
        return Clips.of(self[index] for index in indices)

    def means(self) -> Array:
        """Return each clip's mean frame, as (clips, bands)."""
        return np.stack([clip.mean(axis=0, dtype=np.float64) for clip in self])


class LazyClips(Clips):
    """Clips that stay where they are stored until one is asked for. They have no `frames`."""

    _read: Callable[[int], Array]

    def __init__(self, read: Callable[[int], Array], lengths: Array) -> None:
        object.__setattr__(self, "_read", read)
        object.__setattr__(self, "offsets", np.append(0, np.cumsum(lengths)))

    def __getitem__(self, index: int) -> Array:
        return self._read(index)

    @property
    def bands(self) -> int:
        """Values per frame."""
        return int(self[0].shape[1])
