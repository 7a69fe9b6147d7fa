"""Draw the true and the found events at the start of two recordings, chosen at random.

python benchmarks/found_picture.py MODEL AUDIO TEST.tsv found.png
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import soundfile

import weaksound
from field import read_events
from weaksound.core.candidates import Candidates
from weaksound.detector.timing.passages import Spectrogram
from weaksound.figures.style import save
from weaksound.tagging.events_plot import Shown, plot_found_events

SECONDS = 4


def main() -> None:
    """Save the picture."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "audio", "test", "picture"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    model, truth = weaksound.load_model(options.model), read_events(options.test).dropna()

    def candidates(events: Iterable[tuple[float, float, str]]) -> Candidates:
        return Candidates.of([(on, off, model.classes.index(name), 1) for on, off, name in events])

    shown = []
    for name in np.random.default_rng(0).choice(truth["filename"].unique(), 2, replace=False):
        path, own = options.audio / name, truth[truth["filename"] == name]
        rate = soundfile.info(path).samplerate
        passage = next(Spectrogram(rate, rate / 2, 0.004).passages(path, lambda *_: True))
        is_shown = passage.times < SECONDS
        true = candidates(own[["onset", "offset", "event_label"]].to_numpy())
        found, end = candidates(model.events(path)), passage.times[is_shown][-1]
        shown.append(Shown(name, passage.levels[is_shown], 0, end, true, found))
    save(plot_found_events(shown, model.classes, "Events in test recordings"), options.picture)


if __name__ == "__main__":
    main()
