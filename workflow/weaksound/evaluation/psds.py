"""The polyphonic sound detection score (Bilen et al., 2020), at every threshold at once.

The values are those of sed_scores_eval (Ebbers et al., 2022), which the tests compare. Its time
and memory grow with the square of a recording's steps, and here they grow about in proportion.

A detection is a run of steps that reach the threshold. As the threshold falls, runs only grow and
join, so a recording has no more runs in all than it has steps. Each count is therefore kept as a
list of changes: by how much it moves when the threshold falls to some score.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from weaksound.core.clips import Array

_DECIMALS = 6
"""Durations are compared to the microsecond, so that rounding errors decide no tie."""
_LEAST_SECONDS = 0.001


class Criteria(NamedTuple):
    """The parameters of one PSDS, with their usual names in brackets."""

    detection_tolerance: float
    """A detection is false unless this share of it lies in true events of its class (DTC)."""
    coverage: float
    """An event is found once detections that are not false cover this share of it (GTC)."""
    cross_trigger_tolerance: float = 0.3
    """A false detection is a cross-trigger if this share of it lies in another class (CTTC)."""
    cross_trigger_cost: float = 0
    """How much the rate of cross-triggers adds to that of false detections (alpha CT)."""
    spread_cost: float = 0
    """How many standard deviations between classes are taken off their mean (alpha ST)."""
    most_false_per_hour: float = 100


class Scored(NamedTuple):
    """One recording."""

    steps: Array
    """(steps, classes) scores."""
    edges: Array
    """When each step begins, and when the last one ends."""
    truth: Sequence[Array]
    """For each class, the (events, 2) onsets and offsets."""


class _Runs(NamedTuple):
    """For each step: the detection that holds it when the threshold is the step's own score."""

    first: Array
    end: Array
    """The step after its last."""
    distinct: Array
    """One step of each different run."""


def psds(files: Sequence[Scored], hours: float, criteria: Criteria) -> tuple[Array, float]:
    """Return the score of each class, and of all together. Every class must have a true event."""
    steps, edges, truth = _end_to_end(files)
    curves = [
        _curve(steps[:, column], edges, truth, column, hours, criteria)
        for column in range(len(truth))
    ]
    limit = criteria.most_false_per_hour
    rates = np.unique(np.concatenate([false_rates for false_rates, _ in curves]))
    rates = rates[rates < limit]
    recalls = np.array([found[np.searchsorted(at, rates, "right") - 1] for at, found in curves])
    overall = (recalls.mean(axis=0) - criteria.spread_cost * recalls.std(axis=0)).clip(0)
    widths = np.diff(rates, append=limit) / limit
    return recalls @ widths, float(overall @ widths)


def _end_to_end(files: Sequence[Scored]) -> Scored:
    """Join recordings into one, with a step that no threshold reaches before and after each."""
    apart = np.full((1, files[0].steps.shape[1]), -np.inf, np.float32)
    steps, edges, truths, start = [apart], [np.zeros(1)], [], 1.0
    for file in files:
        steps += [file.steps, apart]
        edges.append(start + file.edges)
        truths.append([start + spans for spans in file.truth])
        start += 1 + max(file.edges[-1], *(spans.max(initial=0) for spans in file.truth))
    truth = [_merged(np.concatenate(spans)) for spans in zip(*truths, strict=True)]
    return Scored(np.concatenate(steps), np.concatenate([*edges, [start]]), truth)


def _merged(spans: Array) -> Array:
    """Sort the events of a class, and join those that touch, which PSDS does not allow."""
    onsets, offsets = spans[np.argsort(spans[:, 0])].T
    ends = np.maximum.accumulate(np.maximum(offsets, onsets + _LEAST_SECONDS))
    is_apart = onsets[1:] > ends[:-1] + _LEAST_SECONDS
    return np.column_stack([onsets[np.append(True, is_apart)], ends[np.append(is_apart, True)]])


def _curve(
    scores: Array,
    edges: Array,
    truth: Sequence[Array],
    column: int,
    hours: float,
    criteria: Criteria,
) -> tuple[Array, Array]:
    """Return rising rates of false detections, and the best recall that each allows."""
    runs = _runs(scores)
    onsets, offsets = edges[runs.first], edges[runs.end]
    is_right = _lies_within(onsets, offsets, truth[column], criteria.detection_tolerance)

    # A run appears at its own score, and gives way to a longer one at that of its higher neighbour.
    run = runs.distinct
    before, after = runs.first[run] - 1, runs.end[run]
    longer = np.where(scores[before] > scores[after], before, after)

    # What each run adds to the false detections an hour.
    costs = np.full(len(run), 1 / hours)
    others = [*truth[:column], *truth[column + 1 :]] if criteria.cross_trigger_cost else []
    for other in others:
        is_cross = _lies_within(onsets[run], offsets[run], other, criteria.cross_trigger_tolerance)
        other_hours = np.diff(other).sum() / 3600
        costs += criteria.cross_trigger_cost * is_cross / other_hours / len(others)
    costs[is_right[run]] = 0

    # A step is covered from its own score on, if its run is right. After that, the steps of a run
    # only change when the longer run that takes its place is judged otherwise.
    covered = np.flatnonzero(is_right)
    changed = is_right[run] != is_right[longer]
    found_at, found_changes = _changes_in_found(
        np.append(edges[covered], onsets[run[changed]]),
        np.append(edges[covered + 1], offsets[run[changed]]),
        np.append(scores[covered], scores[longer[changed]]),
        np.append(np.ones(len(covered)), np.where(is_right[longer[changed]], 1, -1)),
        truth[column],
        criteria.coverage,
    )

    # The highest threshold finds nothing, and the lowest, that of the steps between files, is none.
    thresholds = np.unique(np.append(scores, np.inf))[:0:-1]
    false_rates = _totals(
        np.append(scores[run], scores[longer]), np.append(costs, -costs), thresholds
    )
    recalls = _totals(found_at, found_changes, thresholds) / len(truth[column])
    order = np.argsort(false_rates)
    return false_rates[order].round(_DECIMALS), np.maximum.accumulate(recalls[order])


def _runs(scores: Array) -> _Runs:
    """Find the nearest lower step on either side of each. The first and last are minus infinity."""
    values = scores.tolist()
    first, end = list(range(len(values))), list(range(len(values)))
    distinct, unfinished = [], [0]
    for step in range(1, len(values)):
        value = values[step]
        while values[unfinished[-1]] > value:
            end[unfinished.pop()] = step
        previous = unfinished[-1]
        if values[previous] < value:
            first[step] = previous + 1
            distinct.append(step)
        elif value > -np.inf:  # a tie: both are in one run
            first[step] = first[previous]
        unfinished.append(step)
    return _Runs(np.array(first), np.array(end), np.array(distinct))


def _lies_within(onsets: Array, offsets: Array, events: Array, share: float) -> Array:
    """Return whether that share of each span lies in the sorted `events`. An empty one does not."""
    durations = events[:, 1] - events[:, 0]
    so_far = np.column_stack([durations.cumsum() - durations, durations.cumsum()]).ravel()
    within = np.interp(offsets, events.ravel(), so_far) - np.interp(onsets, events.ravel(), so_far)
    needed = share * (offsets - onsets)
    return np.asarray((offsets > onsets) & (within.round(_DECIMALS) >= needed.round(_DECIMALS)))


def _changes_in_found(
    onsets: Array, offsets: Array, levels: Array, signs: Array, events: Array, coverage: float
) -> tuple[Array, Array]:
    """Return the thresholds at which an event is found (1) or lost again (−1), and those changes.

    Each span becomes covered, or with a sign of −1 uncovered, as the threshold falls to its level.
    """
    # Every pair of a span and an event that overlap, by event and then by falling level.
    first_event = np.searchsorted(events[:, 1], onsets, "right")
    counts = np.searchsorted(events[:, 0], offsets) - first_event
    span = np.arange(len(onsets)).repeat(counts)
    event = np.arange(len(span)) + (first_event - counts.cumsum() + counts)[span]
    order = np.lexsort((-levels[span], event))
    span, event = span[order], event[order]
    starts, ends = events[event].T

    gains = signs[span] * (np.minimum(offsets[span], ends) - np.maximum(onsets[span], starts))
    before = gains.cumsum() - gains
    before -= before[np.searchsorted(event, event)]  # each event starts from nothing
    needed = (coverage * (ends - starts)).round(_DECIMALS)
    was_found, is_found = (
        covered.round(_DECIMALS) >= needed for covered in (before, before + gains)
    )
    return levels[span], is_found.astype(int) - was_found


def _totals(levels: Array, changes: Array, thresholds: Array) -> Array:
    """Return, for each threshold, the sum of the changes whose level is at least as high."""
    levels, changes = levels[changes != 0], changes[changes != 0]
    order = np.argsort(-levels)
    sums = np.append(0, changes[order].cumsum())
    return np.asarray(sums[np.searchsorted(-levels[order], -thresholds, "right")])
