"""Which recordings make up a segment, where each starts, and how they are summed."""

from collections.abc import Sequence

import numpy as np

from weaksound.core.clips import Array


def draw_events(
    pool: Array, seconds: Array, *, segments: int, events: int, rng: np.random.Generator
) -> Array:
    """Return (segments, events) distinct members of `pool`, each row by rising duration.

    `seconds` is indexed by the members. Asking for more segments leaves the first ones unchanged.
    """
    draws = np.stack([rng.choice(pool, events, replace=False) for _ in range(segments)])
    return np.take_along_axis(draws, np.argsort(seconds[draws], axis=1, kind="stable"), axis=1)


def place_events(lengths: Array, overlap: int) -> Array:
    """Return onsets in samples: each event covers `overlap` percent of the one before it."""
    advance = lengths * (100 - overlap) // 100
    return np.asarray(np.cumsum(advance, axis=-1) - advance)


def render(waveforms: Sequence[Array], onsets: Array) -> Array:
    """Sum `waveforms` at their onsets, without clipping or rescaling."""
    placed = list(zip(waveforms, onsets, strict=True))
    mixture = np.zeros(max(onset + len(waveform) for waveform, onset in placed), np.float32)
    for waveform, onset in placed:
        mixture[onset : onset + len(waveform)] += waveform
    return mixture
