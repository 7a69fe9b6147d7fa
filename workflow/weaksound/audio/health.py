"""The stretches in which a recorder heard nothing that could be used: zeros, dead or clipped."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from weaksound.core.candidates import runs_of
from weaksound.core.clips import Array

_WINDOW_SECONDS = 0.1
_SOUND, _CLIPPED, _FAINT, _FLAT = range(4)
"""What a channel holds in a window. Of several channels, the one with the least counts."""
_FAINT_STEPS, _STEP_OF_16_BITS = 4, 2**-15
"""A faint window spans no more of its file's own steps, so a finer file may be far quieter."""
_RAIL, _UNSCALED = 0.95, 2
"""Samples at the first are clipped, unless floats go beyond the second."""
_LOW_RAIL = 0.995
"""Of its own peak, where a window spans half the scale: a preamplifier may clip below the rail."""
_CLIPPED_SHARE = 0.25
"""Of a window's samples. A sine at full scale has a fifth there."""
_LEAST_SECONDS, _LASTING_SECONDS, _SURELY_DEAD_SECONDS = 1, 10, 60
_THROUGHOUT = 0.9
_CLICK_WINDOWS = 3
"""Even with a dead microphone, a recorder may click as it opens or closes a file."""

ZEROS, DEAD, CLIPPED = "zeros", "dead", "clipped"
SILENT = "silent (every sample is zero)"
_WORDS = {
    ZEROS: SILENT,
    DEAD: "silent (a dead microphone: only the last bits change)",
    CLIPPED: "clipped",
}


class Unusable(NamedTuple):
    """A stretch, in seconds, that does not count as recorded."""

    start: float
    end: float
    cause: str


class Health:
    """Judges a recording by its blocks, as they are read."""

    def __init__(self, sample_rate: int) -> None:
        self._rate, self._window = sample_rate, max(1, round(_WINDOW_SECONDS * sample_rate))
        self._states: list[Array] = []
        self._held: Array | None = None
        self._samples = 0
        self._is_alive: Array | None = None

    def add(self, block: Array) -> None:
        """Take the next (time, channels) samples of the channels that are heard."""
        self._samples += len(block)
        if self._held is not None and len(self._held):
            # Channels that cancel are left out part-way.
            block = np.concatenate([self._held[:, : block.shape[1]], block])
        whole = len(block) // self._window * self._window
        self._held = block[whole:].copy()
        if whole:
            self._judge(block[:whole], self._window)

    def dead_channels(self) -> list[int]:
        """Return those of the heard ones, from 0, that gave nothing while another did."""
        if self._is_alive is None or not self._is_alive.any():
            return []
        return [int(channel) for channel in np.flatnonzero(~self._is_alive)]

    def unusable(self, *, is_gated: bool | None) -> list[Unusable]:
        """Return the stretches in order, once all is read. `is_gated` is as `Decoded` has it."""
        if not self._states and self._held is not None:
            if self._held.any():  # too short to judge
                return []
            self._judge(self._held, len(self._held))
        states = np.concatenate(self._states)
        found = []
        for first, end, cause in sorted([*_lifeless(states, is_gated), *_clipped(states)]):
            start, stop = (round(edge * self._window / self._rate, 3) for edge in (first, end))
            found.append(
                Unusable(start, self._samples / self._rate if end == len(states) else stop, cause)
            )
        return found

    def _judge(self, block: Array, window: int) -> None:
        states = np.array([_states_of(channel.reshape(-1, window)) for channel in block.T.copy()])
        self._states.append(states.min(axis=0))
        is_alive = np.asarray((states < _FAINT).any(axis=1))
        if self._is_alive is not None and len(self._is_alive) == len(is_alive):
            is_alive |= self._is_alive
        self._is_alive = is_alive


def joined(unusable: Iterable[Unusable]) -> list[tuple[float, float]]:
    """Return the starts and ends, whatever their causes. No two of them touch."""
    spans: list[tuple[float, float]] = []
    for start, end, _ in unusable:
        spans.append((spans.pop()[0] if spans and spans[-1][1] >= start else start, end))
    return spans


def usable_between(
    start: float, end: float, unusable: Iterable[tuple[float, float]]
) -> list[tuple[float, float]]:
    """Return the parts of a stretch that count as recorded."""
    parts = []
    for first, last in unusable:
        parts.append((start, min(end, first)))
        start = max(start, last)
    return [(first, last) for first, last in [*parts, (start, end)] if last > first]


def notes_on(unusable: list[Unusable], seconds: float) -> list[str]:
    """Return a note for each cause."""
    notes = []
    for cause, words in _WORDS.items():
        stretches = [stretch for stretch in unusable if stretch.cause == cause]
        if (lost := sum(end - start for start, end, _ in stretches)) >= seconds:
            notes.append(words + " throughout" * (cause == CLIPPED))
        elif stretches:
            notes.append(f"{lost:.1f} s of it, first at {stretches[0].start:.1f} s, are {words}")
    return notes


def _states_of(windows: Array) -> Array:
    lows, highs = windows.min(axis=1), windows.max(axis=1)
    with np.errstate(all="ignore"):  # absurd samples are refused later
        spans, peaks = highs - lows, np.maximum(highs, -lows)
    states = np.full(len(windows), _SOUND, np.uint8)
    loud = np.flatnonzero(((peaks >= _RAIL) | (spans >= 1)) & (peaks < _UNSCALED))
    rails = np.minimum(_RAIL, _LOW_RAIL * peaks[loud, None])
    states[loud[(np.abs(windows[loud]) >= rails).mean(axis=1) >= _CLIPPED_SHARE]] = _CLIPPED
    quiet = np.flatnonzero((spans > 0) & (spans <= _FAINT_STEPS * _STEP_OF_16_BITS))
    changes = np.abs(np.diff(windows[quiet]))
    steps = changes.min(axis=1, where=changes > 0, initial=np.inf)
    states[quiet[spans[quiet] <= _FAINT_STEPS * steps]] = _FAINT
    states[spans == 0] = _FLAT
    return states


def _lifeless(states: Array, is_gated: bool | None) -> list[tuple[int, int, str]]:
    """Return the windows of zeros that no gate explains, and those of a dead microphone."""
    inner = states[_CLICK_WINDOWS:-_CLICK_WINDOWS]
    if len(inner) * _WINDOW_SECONDS >= _LASTING_SECONDS and (inner == _FAINT).all():
        return [(0, len(states), DEAD)]
    zeros, dead = [], []
    for first, end in runs_of(states >= _FAINT).tolist():
        seconds, is_whole = (end - first) * _WINDOW_SECONDS, end - first == len(states)
        faint_seconds = (states[first:end] == _FAINT).sum() * _WINDOW_SECONDS
        # A quiet place may be as faint for a while, but then its microphone shows life again.
        has_died = end == len(states) and _lasts(first, end, len(states))
        if is_gated and faint_seconds < seconds / 2:
            continue
        if faint_seconds >= seconds / 2 and (
            is_whole or has_died or seconds >= _SURELY_DEAD_SECONDS
        ):
            dead.append((first, end, DEAD))
        elif is_whole:
            zeros.append((first, end, DEAD if faint_seconds else ZEROS))
        else:
            flat = first + runs_of(states[first:end] == _FLAT)
            is_long = (flat[:, 1] - flat[:, 0]) * _WINDOW_SECONDS >= _LEAST_SECONDS
            zeros += [(start, stop, ZEROS) for start, stop in flat[is_long].tolist()]
    # A fault strikes once. Zeros that come and go are a gate's.
    return dead if is_gated is None and len(zeros) > 1 else dead + zeros


def _clipped(states: Array) -> list[tuple[int, int, str]]:
    """Return the windows of lasting clipping. A call that is close may clip for a moment."""
    is_clipped, has_signal = states == _CLIPPED, states < _FAINT
    is_throughout = is_clipped.sum() >= _THROUGHOUT * has_signal.sum()
    if is_throughout and is_clipped.sum() >= max(len(states) / 2, _LEAST_SECONDS / _WINDOW_SECONDS):
        return [(first, end, CLIPPED) for first, end in runs_of(has_signal).tolist()]
    return [
        (first, end, CLIPPED)
        for first, end in runs_of(is_clipped).tolist()
        if (end - first) * _WINDOW_SECONDS >= _LASTING_SECONDS
    ]


def _lasts(first: int, end: int, windows: int) -> bool:
    seconds = (end - first) * _WINDOW_SECONDS
    return seconds >= _LASTING_SECONDS or (seconds >= _LEAST_SECONDS and end - first >= windows / 3)
