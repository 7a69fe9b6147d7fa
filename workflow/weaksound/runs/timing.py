"""Joining a task's recordings to a model's timing."""

import numpy as np

from weaksound.audio.low_rates import PASSBAND, lowest_rate
from weaksound.core.decoder import Decoder
from weaksound.corpus.catalogue import locate
from weaksound.detector.model import Detector
from weaksound.detector.timing.examples import Example
from weaksound.detector.timing.fitting import fit_timing
from weaksound.detector.timing.from_times import Fitted
from weaksound.detector.timing.steps import Steps
from weaksound.models.stored import Member
from weaksound.runs.tasks.recordings import Recordings
from weaksound.store.features_file import read_grid, read_spec


def fit_member_timing(task: Recordings, member: Member, decoder: Decoder, seed: int) -> Fitted:
    """Learn the timing of a calibrated model, from the clips that it was trained on."""
    rows = np.concatenate([task.rows(name, to_learn=True) for name in ("train", "validation")])
    features = task.features[member.kind]
    grid, spec = read_grid(features), read_spec(features)
    recordings = task.recordings(rows)
    steps = [
        Steps(scores, grid.since(start), start, end)
        for scores, start, end in zip(
            member.model.held_out, recordings["start"], recordings["end"], strict=True
        )
    ]
    paths = locate(task.corpus.root, recordings)
    examples = map(Example, paths, steps, task.tags[rows], task.true_events(rows), task.units[rows])
    is_lasting = np.zeros(len(decoder.classes), bool)
    if isinstance(member.model, Detector):
        is_lasting = member.model.heads.is_lasting
    # A plug-in's encoder may ask for a higher rate than any recording has.
    rate = min(spec["sample_rate"], int(recordings["sample_rate"].max()))
    fmax = min(spec.get("fmax", rate), PASSBAND * min(rate, lowest_rate(task.corpus.recordings)))
    return fit_timing(list(examples), decoder, is_lasting, sample_rate=rate, fmax=fmax, seed=seed)
