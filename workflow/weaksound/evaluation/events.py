"""From frame scores to events with times."""

from typing import NamedTuple

import numpy as np

from weaksound.clips import Array

_BRIDGED_SECONDS = 0.2


class Event(NamedTuple):
    """A stretch of one class, in seconds."""

    onset: float
    offset: float
    label: str


def find_events(
    scores: Array, thresholds: Array, classes: list[str], *, hop: float, duration: float
) -> list[Event]:
    """Return the events in (time, classes) `scores`, by onset.

    An event peaks at its class's threshold or above, and lasts while it stays above half of that.
    Shorter dips than 0.2 s are bridged.
    """
    events = []
    for column, threshold, label in zip(scores.T, thresholds, classes, strict=True):
        edges = np.flatnonzero(np.diff(column > threshold / 2, prepend=False, append=False))
        starts, ends = edges[::2], edges[1::2]
        apart = np.flatnonzero((starts[1:] - ends[:-1]) * hop >= _BRIDGED_SECONDS)
        starts, ends = np.append(starts[:1], starts[apart + 1]), np.append(ends[apart], ends[-1:])
        events += [
            Event(round(float(start * hop), 3), round(min(float(end * hop), duration), 3), label)
            for start, end in zip(starts, ends, strict=True)
            if column[start:end].max() >= threshold
        ]
    return sorted(event for event in events if event.offset > event.onset)
