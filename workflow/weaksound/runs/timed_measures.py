"""How well a run's scores of the test mixtures find their events in time."""

from pathlib import Path

import numpy as np

from weaksound.core.candidates import Candidates
from weaksound.core.decoder import Decoder
from weaksound.core.scores import Scores
from weaksound.core.storage import open_hdf5
from weaksound.detector.timing.steps import Steps
from weaksound.evaluation.detection import headline_measures
from weaksound.evaluation.heard import Heard


def timed_measures(segments: Path, scores: Scores, decoder: Decoder) -> dict[str, float]:
    """Measure the events that `predict` would give, against the layouts in `segments`."""
    heard = []
    for clip, truth in enumerate(_true_events(segments)):
        steps = Steps.of(scores, clip, 0, truth.offsets.max())
        found = decoder.chosen(decoder.candidates_in(*steps))
        heard.append(Heard.of(truth, found, steps, None, decoder.gaps))
    return headline_measures(heard, decoder.classes)


def _true_events(segments: Path) -> list[Candidates]:
    """Return each test segment's events. One lasts as long as its recording."""
    with open_hdf5(segments, "segments") as file:
        test, rate = file["test"], file.attrs["sample_rate"]
        onsets, classes = test["event_onset"][:], test["event_class"][:]
        offsets = onsets + test["event_length"][:]
    rows = np.stack([onsets / rate, offsets / rate, classes, np.ones(classes.shape)], axis=-1)
    return list(map(Candidates.of, rows))
