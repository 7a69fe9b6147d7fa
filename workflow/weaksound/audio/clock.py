"""Telling the gaps in a stream's timestamps from jitter, drift and a clock that starts again.

A frame's *lag* is its timestamp, less the length of all that came before it. Jitter comes back,
drift is slow, and a new start lowers the lag. Only a gap raises it at once and for good.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

_Frame = TypeVar("_Frame")

_FRAMES_AHEAD, _FRAMES_BEHIND = 25, 250
_LEAST_GAP_SECONDS = 0.015
"""Less than a packet of Opus or AAC, and more than what joining or rounding leaves."""
_LEAST_GAP_AT_AN_END_SECONDS = 0.1
"""There, too few frames show how much the timestamps jitter."""
_LEAST_RESTART_SECONDS = 0.5
_MOST_SILENCE_SECONDS = 3600
"""Beyond the length of the audio so far, so that a small file cannot take long to read."""


class Stamped(NamedTuple, Generic[_Frame]):
    """A decoded frame. Times and lengths are in samples."""

    frame: _Frame
    start: int | None
    length: int
    is_certain: bool
    """Whether a late start is sure to be a gap, however short."""


def with_gaps(
    frames: Iterable[Stamped[_Frame]], rate: int, notes: list[str]
) -> Iterator[tuple[int, _Frame]]:
    """Yield each frame after the samples of silence that belong before it, and note those."""
    heard = silence = 0
    first_gap = first_leap = None
    for gap, stamped in _gaps(frames, rate):
        seconds = (heard + silence) / rate
        if silence + gap > heard + _MOST_SILENCE_SECONDS * rate:
            first_leap = first_leap or f"its clock leaps by {gap / rate:.0f} s at {seconds:.1f} s"
            gap = 0
        if gap and first_gap is None:
            first_gap = seconds
        heard, silence = heard + stamped.length, silence + gap
        yield gap, stamped.frame
    if silence:
        assert first_gap is not None
        notes.append(note_on_gaps(silence / rate, first_gap))
    if first_leap:
        notes.append(f"{first_leap}, which is too far to be a gap; what follows is joined on")


def note_on_gaps(seconds: float, first: float) -> str:
    """Say how much is missing in all, and where the first gap lies."""
    return f"{seconds:.2f} s of it are missing, first at {first:.1f} s; silence takes their place"


def _gaps(frames: Iterable[Stamped[_Frame]], rate: int) -> Iterator[tuple[int, Stamped[_Frame]]]:
    lagging = _with_lags(frames)
    ahead = deque(islice(lagging, _FRAMES_AHEAD))
    behind: deque[int] = deque(maxlen=_FRAMES_BEHIND)
    least_restart = _LEAST_RESTART_SECONDS * rate
    while ahead:
        (lag, stamped), gap = ahead[0], 0
        if stamped.is_certain:
            least = 0.0
        elif min(len(behind), len(ahead)) < _FRAMES_AHEAD:
            least = _LEAST_GAP_AT_AN_END_SECONDS * rate
        else:
            least = _LEAST_GAP_SECONDS * rate
        if behind and lag - behind[-1] > least:
            lasting_rise = min(later for later, _ in ahead) - max(behind)
            gap = lasting_rise if lasting_rise > least else 0
        elif behind and all(behind[-1] - later > least_restart for later, _ in ahead):
            behind.clear()
        yield gap, stamped
        behind.append(lag)
        ahead.popleft()
        ahead.extend(islice(lagging, 1))


def _with_lags(frames: Iterable[Stamped[_Frame]]) -> Iterator[tuple[int, Stamped[_Frame]]]:
    heard = lag = 0
    for stamped in frames:
        if stamped.start is not None:
            lag = stamped.start - heard
        yield lag, stamped
        heard += stamped.length
