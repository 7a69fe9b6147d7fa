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


class Detection(NamedTuple):
    """An event, and the highest score in it."""

    event: Event
    score: float


def find_events(
    scores: Array, thresholds: Array, classes: list[str], *, hop: float, duration: float
) -> list[Event]:
    """Return the events of `find_detections`."""
    return [
        own.event
        for own in find_detections(scores, thresholds, classes, hop=hop, duration=duration)
    ]


def find_detections(
    scores: Array, thresholds: Array, classes: list[str], *, hop: float, duration: float
) -> list[Detection]:
    """Return the events in (time, classes) `scores`, by onset.

    An event peaks at its class's threshold or above, and lasts while it stays above half of that.
    Shorter dips than 0.2 s are bridged.
    """
    found = []
    for index in np.flatnonzero(scores.max(axis=0) >= thresholds):
        column, threshold = scores[:, index], thresholds[index]
        edges = np.flatnonzero(np.diff(column > threshold / 2, prepend=False, append=False))
        starts, ends = edges[::2], edges[1::2]
        apart = np.flatnonzero((starts[1:] - ends[:-1]) * hop >= _BRIDGED_SECONDS)
        starts, ends = np.append(starts[:1], starts[apart + 1]), np.append(ends[apart], ends[-1:])
        for start, end in zip(starts, ends, strict=True):
            onset, offset = round(float(start * hop), 3), round(min(float(end * hop), duration), 3)
            if (peak := column[start:end].max()) >= threshold and offset > onset:
                found.append(Detection(Event(onset, offset, classes[index]), float(peak)))
    return sorted(found)
