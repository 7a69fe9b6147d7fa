"""Learning a model's timing, from whatever labels there are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from weaksound.core.clips import Array
from weaksound.core.decoder import Decoder
from weaksound.detector.timing.examples import Example
from weaksound.detector.timing.from_tags import fit_sharpening
from weaksound.detector.timing.from_times import Fitted, fit_to_times, hop_for
from weaksound.detector.timing.passages import BANDS, Spectrogram
from weaksound.detector.timing.segmenting import Segmenter
from weaksound.detector.timing.timer import Method, Timer

_HOP_WITHOUT_TIMES = 0.01
_LASTING_GAP = 3
"""A lasting class is scored over several seconds, so a shorter dip is no pause."""
_LEAST_EVENTS = 8
"""Fewer timed events cannot choose anything."""


def timer_without_classes(sample_rate: int, fmax: float) -> Timer:
    """Return what a search adds its classes to, where there are no labels."""
    profiles, segmenters = np.zeros((0, BANDS), np.float32), np.zeros((0, len(Segmenter._fields)))
    spectrogram = Spectrogram(sample_rate, fmax, _HOP_WITHOUT_TIMES)
    return Timer(spectrogram, np.zeros(0), profiles, segmenters, {})


def fit_timing(
    examples: Sequence[Example],
    decoder: Decoder,
    is_lasting: Array,
    *,
    sample_rate: int,
    fmax: float,
    seed: int,
) -> Fitted:
    """Return the timer, and `decoder` with what the examples say about its settings."""
    timed = [example for example in examples if example.truth is not None]
    counts = np.zeros(len(decoder.classes), int)
    for example in timed:
        assert example.truth is not None
        counts += np.bincount(example.truth.columns, minlength=len(counts))
    has_times = counts.sum() >= _LEAST_EVENTS
    hop = hop_for(timed) if has_times else _HOP_WITHOUT_TIMES

    spectrogram = Spectrogram(sample_rate, fmax, hop)
    profiles, gaps = fit_sharpening(examples, spectrogram)
    methods = np.where(is_lasting, Method.STEPS, Method.SHARPENING)
    timer = Timer(spectrogram, methods, profiles, np.zeros((len(gaps), len(Segmenter._fields))), {})
    gaps = np.where(is_lasting, _LASTING_GAP, gaps)
    from_tags = Fitted(timer, replace(decoder, gaps=gaps), np.zeros(len(gaps), bool))
    return fit_to_times(timed, from_tags, seed) if has_times else from_tags
