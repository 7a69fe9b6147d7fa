"""The timing of a searched class, from its exemplars and the sounds that a listener confirmed."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from weaksound.audio.wav_writing import write_wav
from weaksound.audio.waveforms import read_excerpts
from weaksound.core.candidates import Candidates
from weaksound.core.clips import Array
from weaksound.core.decoder import DEFAULT_GAP_SECONDS
from weaksound.core.grid import Grid
from weaksound.detector.search.lesson import Taught
from weaksound.detector.timing.examples import Example
from weaksound.detector.timing.from_tags import fit_sharpening
from weaksound.detector.timing.passages import BANDS, Spectrogram
from weaksound.detector.timing.steps import Steps
from weaksound.detector.timing.timer import Method, Timer
from weaksound.labels.label import VERDICT_SECONDS

_MOST_SOUNDS = 12
_MARGIN_SECONDS = 3
"""Of background to either side of a sound, which its bands are compared with."""
_LONGEST_SECONDS = 4
_GRID = Grid.of_step(0.1)


def fit_profile(taught: list[Taught], spectrogram: Spectrogram) -> tuple[Array | None, float]:
    """Return the class's profile, if any of its audio can be had, and its gap.

    The sounds that a listener gave edges come first.
    """
    heard = [sound for sound in taught if sound.label.present and sound.file]
    if not (chosen := sorted(heard, key=lambda sound: not sound.label.has_edges)[:_MOST_SOUNDS]):
        return None, DEFAULT_GAP_SECONDS
    # Timing decodes a file from its start, and an archive's files may last for hours.
    with tempfile.TemporaryDirectory() as folder:
        examples = [_excerpt(sound, Path(folder, f"{n}.wav"), n) for n, sound in enumerate(chosen)]
        profiles, gaps = fit_sharpening(examples, spectrogram)
    return profiles[0], float(gaps[0])


def with_sharpened(timer: Timer, profile: Array | None) -> Timer:
    """Return the timer with a further class. Without a profile, that keeps its steps."""
    method = Method.STEPS if profile is None else Method.SHARPENING
    return replace(
        timer,
        methods=np.append(timer.methods, method).astype(int),
        profiles=np.vstack(
            [timer.profiles, np.zeros(BANDS, np.float32) if profile is None else profile]
        ),
        segmenters=np.pad(timer.segmenters, ((0, 1), (0, 0))),
    )


def _excerpt(taught: Taught, path: Path, number: int) -> Example:
    sound = taught.label
    start, has_edges = max(0, sound.onset - _MARGIN_SECONDS), sound.has_edges
    box = 0 if has_edges else VERDICT_SECONDS
    onset = sound.onset - box - start
    offset = min(sound.offset + box, sound.onset + _LONGEST_SECONDS) - start
    span = start + np.array([[0, offset + _MARGIN_SECONDS]])
    (samples,), rate = read_excerpts(taught.audio, span)
    write_wav(path, samples, rate, "FLOAT")
    seconds = len(samples) / rate
    onsets = _GRID.onsets(np.arange(_GRID.row_at(seconds) + 1))
    is_heard = (onsets + _GRID.step > onset) & (onsets <= offset)
    steps = Steps(is_heard[:, None].astype(float), _GRID, 0, seconds)
    truth = Candidates.of([[onset, offset, 0, 1]]) if has_edges else None
    return Example(path, steps, np.ones(1, bool), truth, number)
