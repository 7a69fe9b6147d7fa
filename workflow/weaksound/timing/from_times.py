"""Timing from timed labels: held-out passages choose each class's method and its decoding."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, product
from typing import Any, NamedTuple

import numpy as np

from weaksound.clips import Array
from weaksound.core.candidates import Candidates
from weaksound.core.decoder import Decoder
from weaksound.timing.choice import Tally, best_trials
from weaksound.timing.examples import Example, passages_of
from weaksound.timing.passages import Passage
from weaksound.timing.pieces import Collector
from weaksound.timing.timer import Method, Timer

_FRAMES_PER_EVENT, _HOP_RANGE = 20, (0.002, 0.04)
_COLLAR_SHARE, _COLLAR_RANGE = 0.3, (0.02, 0.2)
"""In choosing, an onset must be right to this share of a usual event, within these seconds."""
_EVENTS_FOR_A_NETWORK = 50
_MOST_FRAMES = 1_500_000
"""Beyond this many, a random part of the passages is learned from."""
_HELD_OUT_EVERY, _UNITS_TO_SPARE = 4, 12
"""With fewer recordings or groups than this, single passages are held out."""
_LEAST_SHARE = 0.5
"""A sound must last this share of its class's short events."""

# The first of equals wins, so the safest comes first: a few clean passages tie on most of these.
_THRESHOLDS = (0.5, 0.6, 0.4, 0.7, 0.3, 0.8, 0.2, 0.15, 0.1)
_SHARPENED_GAPS = (0.02, 0.1, 0.3, 1)
_SOUNDING, _BEGINNING, _MODEL_SHARES = (0.5, 0.3, 0.15), (0.25, 1), (0.3, 0)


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
    seconds = sum(own.steps.end - own.steps.start for own in examples)
    share = _MOST_FRAMES * start.timer.spectrogram.hop_seconds / seconds
    found = passages_of(examples, start.timer.spectrogram, lambda *_: rng.random() < share)
    heard = [_Heard(*pair) for pair in found]
    events = _all_events(examples)
    has_network = len(events.onsets) >= _EVENTS_FOR_A_NETWORK and len(heard) >= 2
    # Only a network has to be kept from the passages that judge it.
    is_held = _held_out(heard, rng) if has_network else np.ones(len(heard), bool)
    held = [own for own, kept in zip(heard, is_held, strict=True) if kept]
    chances = [np.zeros(0)] * len(held)
    if has_network:
        learned = [own for own, kept in zip(heard, is_held, strict=True) if not kept]
        first = _timer_with_network(start.timer, learned, classes, seed)
        chances = [first.chances(passage) for _, passage in held]

    least = _LEAST_SHARE * _durations_by_class(events, classes, 0.05)
    collar = float(np.clip(_COLLAR_SHARE * _usual_seconds(examples), *_COLLAR_RANGE))
    trials, tallies = [], []
    for timer, gaps in _timers_to_try(start.timer, least, has_network=has_network):
        stretches = list(_candidates(timer, held, chances))
        for gap, threshold in product(gaps, _THRESHOLDS):
            decoder = replace(start.decoder, least_durations=least * (gap > 0))
            trials.append((timer, decoder := decoder.overridden(threshold=threshold, gap=gap)))
            tallies.append(Tally.of(stretches, decoder, collar))
    best = best_trials(tallies)
    # A class that only has tags keeps what those gave it.
    has_times = np.isin(np.arange(classes), events.columns)
    chosen = (
        trials[trial] if own else start[:2] for trial, own in zip(best, has_times, strict=True)
    )
    timers, decoders = zip(*chosen, strict=True)
    timer = replace(start.timer, **_by_class(timers, "methods", "segmenters"))
    decoder = replace(start.decoder, **_by_class(decoders, "thresholds", "gaps", "least_durations"))
    if (timer.methods == Method.NETWORK).any():
        timer = _timer_with_network(timer, heard, classes, seed)
    skill = np.array([tallies[trial].shows_skill[column] for column, trial in enumerate(best)])
    return Fitted(timer, decoder, skill)


def _timers_to_try(
    timer: Timer, least: Array, *, has_network: bool
) -> Iterator[tuple[Timer, Sequence[float]]]:
    """Yield timers that treat all classes alike, each with the gaps to try. The simplest first."""
    for method in (Method.SHARPENING, Method.STEPS):
        yield replace(timer, methods=np.full(len(least), method)), _SHARPENED_GAPS
    for settings in product(_SOUNDING, _BEGINNING, _MODEL_SHARES) if has_network else ():
        segmenters = np.column_stack([np.tile(settings, (len(least), 1)), least])
        yield (
            replace(timer, methods=np.full(len(least), Method.NETWORK), segmenters=segmenters),
            [0],
        )


def _candidates(
    timer: Timer, held: list[_Heard], chances: list[Array]
) -> Iterator[tuple[Candidates, Candidates]]:
    """Yield, for each example, the true events and the candidates that begin in its passages."""
    thresholds = np.full(len(timer.methods), min(_THRESHOLDS))
    pairs = zip(held, chances, strict=True)
    for _, of_example in groupby(pairs, lambda pair: id(pair[0].example)):
        collector, spans = Collector(), []
        for (example, passage), own in of_example:
            timer.collect(collector, passage, own, example.steps, thresholds)
            spans.append(passage.first + np.array([passage.core.start, passage.core.stop]) - 0.5)
        edges = np.ravel(spans) * passage.hop
        assert example.truth is not None
        both = example.truth, timer.finished(collector, example.steps, thresholds)
        # An odd number of edges lies before a time that is inside a span.
        truth, found = (
            own.take(np.searchsorted(edges, own.onsets, "right") % 2 == 1) for own in both
        )
        yield truth, found


def _timer_with_network(timer: Timer, heard: list[_Heard], classes: int, seed: int) -> Timer:
    # Late, since they import torch.
    from weaksound.models.torch_support import export_network
    from weaksound.timing.network_training import train_network

    labelled = [(passage, own.truth) for own, passage in heard if own.truth is not None]
    return replace(timer, network=export_network(train_network(labelled, classes, seed)))


def _held_out(heard: list[_Heard], rng: np.random.Generator) -> Array:
    units = np.unique([own.example.unit for own in heard], return_inverse=True)[1]
    if units.max() + 1 < _UNITS_TO_SPARE:
        return np.asarray(np.arange(len(heard)) % _HELD_OUT_EVERY == 1)
    return np.asarray(rng.permutation(units.max() + 1)[units] % _HELD_OUT_EVERY == 1)


def _by_class(chosen: Sequence[Timer | Decoder], *names: str) -> dict[str, Any]:
    """Take each class's values from what was chosen for it."""
    return {
        name: np.array([getattr(own, name)[column] for column, own in enumerate(chosen)])
        for name in names
    }


def _all_events(examples: Sequence[Example]) -> Candidates:
    return Candidates.of(np.vstack([own.truth.rows() for own in examples if own.truth is not None]))


def _durations_by_class(events: Candidates, classes: int, quantile: float) -> Array:
    durations = events.offsets - events.onsets
    by_class = (durations[events.columns == column] for column in range(classes))
    return np.array([np.quantile(own, quantile) if len(own) else 0 for own in by_class])


def _usual_seconds(examples: Sequence[Example]) -> float:
    """Return the median duration of one of the shorter classes."""
    events = _all_events(examples)
    medians = _durations_by_class(events, len(examples[0].tags), 0.5)
    return float(np.quantile(medians[np.unique(events.columns)], 0.25))
