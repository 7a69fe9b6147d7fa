"""The channel that a user has chosen to hear.

Features, timing, clips and a listener's excerpts must all hear the same one. So the choice holds
for all that a process decodes, in any of its threads, and no caller can forget to pass it on.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, TypeAlias

Channel: TypeAlias = int | Literal["mix"] | None
"""A number from 1; or the mean of all; or, with None, the mean of those that do no harm."""

_CHOICES: list[Channel] = [None]


@contextmanager
def hearing(channel: Channel) -> Iterator[None]:
    """Have all that is decoded within the block give this channel."""
    _CHOICES.append(channel)
    try:
        yield
    finally:
        _CHOICES.pop()


def chosen_channel() -> Channel:
    """Return the choice that holds now."""
    return _CHOICES[-1]
