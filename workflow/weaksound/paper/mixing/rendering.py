"""Turning one set's draws into waveforms, and completing their layouts on the way."""

from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np

from weaksound.audio.waveforms import read_waveform
from weaksound.core.clips import Array
from weaksound.paper.mixing.backgrounds import add_background, decoded, gain_for, stretch_of
from weaksound.paper.mixing.layouts import place_events, render


def mix_set(
    layouts: h5py.Group,
    events: list[Path],
    backgrounds: list[Path],
    *,
    overlap: int,
    sample_rate: int,
    scratch: Path,
) -> Iterator[Array]:
    """Yield each segment of `layouts`, which gains the onsets, lengths and backgrounds' gains."""
    rows = layouts["event_recording"][:]
    waveforms = {i: read_waveform(events[i], sample_rate) for i in np.unique(rows)}
    lengths = np.array([[len(waveforms[i]) for i in row] for row in rows])
    onsets = place_events(lengths, overlap)
    for key, values in (("event_onset", onsets), ("event_length", lengths)):
        layouts.create_dataset(key, data=values).attrs["units"] = "samples"
    mixtures = (
        render([waveforms[i] for i in row], starts)
        for row, starts in zip(rows, onsets, strict=True)
    )
    if not backgrounds:
        yield from mixtures
        return

    used, which = np.unique(layouts["background_recording"], return_inverse=True)
    starts = np.rint(layouts["background_start"][:] * sample_rate).astype(int)
    gains = []
    with decoded([backgrounds[i] for i in used], sample_rate, scratch) as noises:
        drawn = zip(mixtures, which, starts, layouts["background_snr_db"][:], strict=True)
        for mixture, index, start, snr_db in drawn:
            noise = stretch_of(noises[index], start, len(mixture))
            gains.append(gain_for(mixture, noise, snr_db))
            yield add_background(mixture, noise, gains[-1])
    layouts["background_gain"] = gains
