"""Giving a bat detector's slowed recording its true sample rate, and so its true seconds."""

from weaksound.audio.decoded import Decoded, StoredClock
from weaksound.audio.headers import Headers

_HIGHEST_RATE = 1_000_000
_HIGHEST_SLOWED_RATE = 64_000
"""A file that is slowed to be heard has no higher rate."""


def true_rate(stored_rate: int, headers: Headers) -> int:
    """Return the rate that was recorded at. Some writers state a factor, yet store that rate."""
    factor = _number(headers.get("GUANO TE") or headers.get("wamd time expansion", ""))
    is_stated_as_true = _number(headers.get("GUANO Samplerate", "")) == stored_rate
    if is_stated_as_true and stored_rate > _HIGHEST_SLOWED_RATE:
        return stored_rate
    is_plausible = factor > 1 and stored_rate * factor <= _HIGHEST_RATE
    return round(stored_rate * factor) if is_plausible else stored_rate


def restore_rate(sound: Decoded, headers: Headers) -> None:
    """Have an open file run at its true rate."""
    if (rate := true_rate(sound.sample_rate, headers)) == sound.sample_rate:
        return
    factor = rate / sound.sample_rate
    sound.sample_rate, sound.stored_clock = rate, StoredClock(expansion=factor)
    sound.stated_seconds = sound.stated_seconds and sound.stated_seconds / factor
    sound.least_seconds /= factor
    sound.notes.append(f"slowed {factor:g} times; it is read at its true rate of {rate} Hz")


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return 0
