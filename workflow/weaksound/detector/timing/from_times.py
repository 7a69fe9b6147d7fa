"""Timing from timed labels: held-out passages choose each class's method and its decoding."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, groupby, product
from typing import Any, NamedTuple

import numpy as np

from weaksound.core.candidates import Candidates
from weaksound.core.clips import Array
from weaksound.core.decoder import Decoder
from weaksound.detector.timing.choice import Tally, best_trials
from weaksound.detector.timing.examples import Example, passages_of
from weaksound.detector.timing.passages import Passage
from weaksound.detector.timing.pieces import Collector
from weaksound.detector.timing.timer import Method, Timer

_FRAMES_PER_EVENT, _HOP_RANGE = 20, (0.002, 0.04)
_COLLAR_SHARE, _COLLAR_RANGE = 0.3, (0.02, 0.2)
"""In choosing, an onset must be right to this share of a usual event, within these seconds."""
_EVENTS_FOR_A_NETWORK = 50
_MOST_FRAMES = 1_500_000
"""Beyond this many, a random part of the passages is learned from."""
_UNITS_TO_SPARE = 12
"""With fewer recordings or groups than this, single passages are held out."""
_TRIAL_UPDATES, _FINAL_UPDATES = 400, 800
"""The most that a network gets. Those that only serve the choice need not be at their best."""
_SECONDS_APART = 3
"""Between examples that are put end to end: more than any gap or collar."""
_LEAST_SHARE = 0.5
"""A sound must last this share of its class's short events."""

# The first of equals wins, so the safest comes first: a few clean passages tie on most of these.
_THRESHOLDS = (0.5, 0.6, 0.4, 0.7, 0.3, 0.8, 0.2, 0.15, 0.1)
_SHARPENED_GAPS = (0.02, 0.1, 0.3, 1)
_SOUNDING, _BEGINNING = (0.5, 0.3, 0.15), (0.25, 1)
_MODEL_SHARES, _EVENTS_TO_STAND_ALONE = (0.4, 0.1), 2000
"""With fewer events, a network may find sounds in a background, so the model always has a say."""


class _Heard(NamedTuple):
    example: Example
    passage: Passage


class Fitted(NamedTuple):
    """The timing, and what its held-out passages showed."""

    timer: Timer
    decoder: Decoder
    shows_skill: Array


def hop_for(examples: Sequence[Example]) -> float:
    """Return the seconds between frames that the shorter classes need."""
    return float(np.clip(_usual_seconds(examples) / _FRAMES_PER_EVENT, *_HOP_RANGE))


def fit_to_times(examples: Sequence[Example], start: Fitted, seed: int) -> Fitted:
    """Improve on the timing that tags alone gave, with examples whose events are all known."""
    rng, classes = np.random.default_rng(seed), len(start.decoder.classes)
    seconds = sum(example.steps.end - example.steps.start for example in examples)
    share = _MOST_FRAMES * start.timer.spectrogram.hop_seconds / seconds
    found = passages_of(examples, start.timer.spectrogram, lambda *_: rng.random() < share)
    heard = [_Heard(*pair) for pair in found]
    events = _all_events(examples)
    has_network = len(events.onsets) >= _EVENTS_FOR_A_NETWORK and len(heard) >= 2
    chances = [np.zeros(0)] * len(heard)
    if has_network:  # only a network has to be kept from the passages that judge it
        chances = _held_out_chances(start.timer, heard, _halves(heard, rng), seed)

    least = _LEAST_SHARE * _durations_by_class(events, classes, 0.05)
    collar = float(np.clip(_COLLAR_SHARE * _usual_seconds(examples), *_COLLAR_RANGE))
    trials, tallies = [], []
    shares = [*_MODEL_SHARES, *[0] * (len(events.onsets) >= _EVENTS_TO_STAND_ALONE)]
    for timer, gaps in _timers_to_try(start.timer, least, shares if has_network else []):
        truth, candidates = _end_to_end(timer, heard, chances)
        for gap, threshold in product(gaps, _THRESHOLDS):
            decoder = replace(start.decoder, least_durations=least * (gap > 0))
            trials.append((timer, decoder := decoder.overridden(threshold=threshold, gap=gap)))
            tallies.append(Tally.of(truth, candidates, decoder, collar))
    best = best_trials(tallies)
    # A class that only has tags keeps what those gave it.
    has_times = np.isin(np.arange(classes), events.columns)
    chosen = (
        trials[trial] if is_timed else start[:2]
        for trial, is_timed in zip(best, has_times, strict=True)
    )
    timers, decoders = zip(*chosen, strict=True)
    timer = replace(start.timer, **_by_class(timers, "methods", "segmenters"))
    decoder = replace(start.decoder, **_by_class(decoders, "thresholds", "gaps", "least_durations"))
    if (timer.methods == Method.NETWORK).any():
        timer = _timer_with_network(timer, heard, _FINAL_UPDATES, seed)
    skill = np.array([tallies[trial].shows_skill[column] for column, trial in enumerate(best)])
    return Fitted(timer, decoder, skill)


def _timers_to_try(
    timer: Timer, least: Array, model_shares: Sequence[float]
) -> Iterator[tuple[Timer, Sequence[float]]]:
    """Yield timers that treat all classes alike, each with the gaps to try. The simplest first."""
    for method in (Method.SHARPENING, Method.STEPS):
        yield replace(timer, methods=np.full(len(least), method)), _SHARPENED_GAPS
    for settings in product(_SOUNDING, _BEGINNING, model_shares):
        segmenters = np.column_stack([np.tile(settings, (len(least), 1)), least])
        yield (
            replace(timer, methods=np.full(len(least), Method.NETWORK), segmenters=segmenters),
            [0],
        )


def _end_to_end(
    timer: Timer, heard: list[_Heard], chances: list[Array]
) -> tuple[Candidates, Candidates]:
    """Return the true events and the candidates that begin in the passages, on one time axis."""
    thresholds, start = np.full(len(timer.methods), min(_THRESHOLDS)), 0
    truths, founds = list[Array](), list[Array]()
    pairs = zip(heard, chances, strict=True)
    for _, of_example in groupby(pairs, lambda pair: id(pair[0].example)):
        collector, spans = Collector(), []
        for (example, passage), of_passage in of_example:
            timer.collect(collector, passage, of_passage, example.steps, thresholds)
            spans.append(passage.first + np.array([passage.core.start, passage.core.stop]) - 0.5)
        edges = np.ravel(spans) * passage.hop
        assert example.truth is not None
        found = timer.finished(collector, example.steps, thresholds)
        for rows, events in ((truths, example.truth), (founds, found)):
            # An odd number of edges lies before a time that is inside a span.
            is_inside = np.searchsorted(edges, events.onsets, "right") % 2 == 1
            rows.append(events.rows()[is_inside] + [start, start, 0, 0])
        start += round(example.steps.end) + _SECONDS_APART
    return Candidates.of(np.vstack(truths)), Candidates.of(np.vstack(founds))


def _held_out_chances(timer: Timer, heard: list[_Heard], halves: Array, seed: int) -> list[Array]:
    """Return what a network that has learned from the other half makes of each passage."""
    others = (list(compress(heard, halves != half)) for half in (0, 1))
    timers = [_timer_with_network(timer, learned, _TRIAL_UPDATES, seed) for learned in others]
    return [timers[half].chances(each.passage) for half, each in zip(halves, heard, strict=True)]


def _timer_with_network(timer: Timer, heard: list[_Heard], most_updates: int, seed: int) -> Timer:
    # Late, since they import torch.
    from weaksound.detector.timing.network_training import train_network
    from weaksound.models.torch_support import export_network

    labelled = [(passage, example.truth) for example, passage in heard if example.truth is not None]
    network = train_network(labelled, len(timer.methods), most_updates, seed)
    return replace(timer, network=export_network(network))


def _halves(heard: list[_Heard], rng: np.random.Generator) -> Array:
    """Return 0 or 1 for each passage, so that both halves have about as many events."""
    units = np.unique([each.example.unit for each in heard], return_inverse=True)[1]
    if units.max() + 1 < _UNITS_TO_SPARE:
        return np.arange(len(heard)) % 2
    counts = [
        passage.count_in_core(example.truth.onsets)
        for example, passage in heard
        if example.truth is not None
    ]
    ranks = (-np.bincount(units, counts) - rng.random(units.max() + 1)).argsort().argsort()
    return np.asarray(np.array([0, 1, 1, 0])[ranks[units] % 4])


def _by_class(chosen: Sequence[Timer | Decoder], *names: str) -> dict[str, Any]:
    """Take each class's values from what was chosen for it."""
    return {
        name: np.array([getattr(choice, name)[column] for column, choice in enumerate(chosen)])
        for name in names
    }


def _all_events(examples: Sequence[Example]) -> Candidates:
    return Candidates.of(
        np.vstack([each.truth.rows() for each in examples if each.truth is not None])
    )


def _durations_by_class(events: Candidates, classes: int, quantile: float) -> Array:
    durations = events.offsets - events.onsets
    by_class = (durations[events.columns == column] for column in range(classes))
    return np.array([np.quantile(lengths, quantile) if len(lengths) else 0 for lengths in by_class])


def _usual_seconds(examples: Sequence[Example]) -> float:
    """Return the median duration of one of the shorter classes."""
    events = _all_events(examples)
    medians = _durations_by_class(events, len(examples[0].tags), 0.5)
    return float(np.quantile(medians[np.unique(events.columns)], 0.25))
