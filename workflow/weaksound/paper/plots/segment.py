"""A picture of one mixed segment."""

import numpy as np
from matplotlib.figure import Figure

from weaksound.figures.panels import short
from weaksound.figures.style import TEXT_WIDTH, new_figure
from weaksound.paper.mixing.replay import Segment


def plot_segment(segment: Segment, title: str) -> Figure:
    """Plot the spectrogram over its events; those whose label was withheld are hollow."""
    events = segment.events
    figure = new_figure(TEXT_WIDTH, 3 + 0.25 * len(events), title)
    above, below = figure.subplots(2, sharex=True, height_ratios=[2.5, 0.25 * len(events)])
    decibels = 20 * np.log10(segment.frames.T / segment.frames.max() + 1e-6)
    bands = len(segment.frequencies)
    extent = (0, len(segment.frames) * segment.hop_seconds, -0.5, bands - 0.5)
    image = above.imshow(
        decibels, origin="lower", aspect="auto", extent=extent, vmin=-70, cmap="magma"
    )
    ticks = np.linspace(0, bands - 1, 5).astype(int)
    above.set_yticks(ticks, [f"{hertz:.0f}" for hertz in segment.frequencies[ticks]])
    above.set_ylabel("Frequency (Hz)")
    above.grid(visible=False)
    figure.colorbar(image, ax=above, label="dB below the peak")

    below.barh(
        range(len(events)),
        events["offset"] - events["onset"],
        left=events["onset"],
        color=["white" if withheld else "C0" for withheld in events["withheld"]],
        edgecolor="C0",
    )
    marks = [" (withheld)" if withheld else "" for withheld in events["withheld"]]
    for row, named in enumerate(events.get("mistaken_for", [])):
        marks[row] += f" (labelled {short(named)})" if named else ""
    names = [short(name) + mark for name, mark in zip(events["class"], marks, strict=True)]
    below.set_yticks(range(len(events)), names)
    below.invert_yaxis()
    below.set_xlabel("Time (s)")
    return figure
