"""Timed labels on triggered or slowed files, which an audio editor plays as they are stored."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from weaksound.audio.containers import Length, true_length
from weaksound.audio.decoded import StoredClock
from weaksound.core.errors import some_of
from weaksound.labels.label import FOREVER, ROUNDING_SECONDS, Label

logger = logging.getLogger(__name__)


def with_true_times(labels: Mapping[Path, Sequence[Label]]) -> dict[Path, Sequence[Label]]:
    """Return each file's labels on its true clock.

    A table does not say which clock it is on. It is taken to be an editor's if some label misses
    the sound on the true clock, and none lies beyond the stored samples.
    """
    timed = {file: list(filter(_is_timed, given)) for file, given in labels.items()}
    lengths = {
        file: length
        for file, given in timed.items()
        if given and (length := true_length(file)) and not length.stored_clock.is_true
    }
    pairs = [(label, length) for file, length in lengths.items() for label in timed[file]]
    if all(_is_on_sound(*pair) for pair in pairs) or not all(_is_stored(*pair) for pair in pairs):
        return dict(labels)
    logger.warning(
        "The labels of %d triggered or slowed files have an editor's times, and are moved to the "
        "true clock:%s",
        len(lengths),
        some_of(list(map(str, lengths)), 10),
    )
    return dict(labels) | {
        file: [
            moved(label, length.stored_clock) if _is_timed(label) else label
            for label in labels[file]
        ]
        for file, length in lengths.items()
    }


def _is_timed(label: Label) -> bool:
    return label.origin == "table" and label.offset < FOREVER


def _is_on_sound(label: Label, length: Length) -> bool:
    middle = (label.onset + label.offset) / 2
    is_skipped = any(start < middle < end for start, end in length.stored_clock.skips)
    return middle <= length.seconds and not is_skipped


def _is_stored(label: Label, length: Length) -> bool:
    return length.stored_clock.true_time(label.onset) <= length.seconds + ROUNDING_SECONDS


def moved(label: Label, clock: StoredClock) -> Label:
    """Return a label whose times are on a file's stored clock, with the true ones."""
    onset, offset, moment = (
        round(clock.true_time(seconds), 6) for seconds in (label.onset, label.offset, label.moment)
    )
    return label._replace(onset=onset, offset=offset, moment=moment)
