"""Learning the heads from labels: locate the classes, regress on that, and calibrate.

Each head is fitted in folds, calibrated on their held-out scores, and kept as their mean.
"""

import logging
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from weaksound.core.clips import Array
from weaksound.detector import tuning
from weaksound.detector.heads import Heads, Rules, When, Whether, apply, odd_rows
from weaksound.detector.linear.calibration import Calibration, calibrate
from weaksound.detector.linear.dealing import deal
from weaksound.detector.linear.instances import (
    Evidence,
    Instance,
    cut,
    exemplar_instance,
    timed_labels_by_clip,
)
from weaksound.detector.linear.lasting import find_lasting
from weaksound.detector.linear.locating import locate
from weaksound.detector.linear.spool import Spool
from weaksound.detector.linear.spooled_clips import Clip, SpooledClips
from weaksound.detector.linear.when import Unheard, fit_when, row_targets
from weaksound.detector.linear.whether import fit_whether
from weaksound.features.projection import squared_lengths
from weaksound.models.base import Curve, Labelled
from weaksound.models.detector_settings import LinearSettings

logger = logging.getLogger(__name__)


class Learned(NamedTuple):
    """The heads, each clip's held-out chances of events, and the training curve."""

    heads: Heads
    held_out: list[Array]
    curve: Curve


def learn(
    sets: Sequence[Labelled],
    exemplars: Mapping[int, Array],
    unheard: Sequence[Array],
    settings: LinearSettings,
    *,
    hop_seconds: float,
    complete: bool,
    may_last: bool,
    rng: np.random.Generator,
) -> Learned:
    """Learn from clips, some classes' exemplars and stretches of unheard audio, all as vectors.

    The tags are `complete` if none is missing. In mixed segments no class `may_last`.
    """
    rules, listed = Rules.at(hop_seconds), list[Clip]()
    with tempfile.TemporaryFile() as file:
        spool = Spool(file, _cuts(sets, deal(sets, rng), exemplars, rules.instance_rows, listed))
        evidence = Evidence.of(spool.instances, complete=complete or _is_annotated(listed))
        located = locate(spool, evidence, hop_seconds, rng)
        logger.info("located the classes in %d instances", len(located))
        rankers, curve = fit_whether(spool, evidence, located, settings)
        clips = SpooledClips(spool, evidence, listed)
        finders = _fit_when(clips, rankers, unheard, rules, rng)
        folds = _calibrated(clips, rankers, finders, rules)
        if may_last:
            folds = _with_lasting(clips, folds, hop_seconds)
        held_out = [
            folds[clip.fold].chances(folds[clip.fold].logits(vectors).events).astype(np.float32)
            for clip, vectors in clips
        ]
    when = folds[0].when._replace(weights=np.mean([fold.when.weights for fold in folds], axis=0))
    whether = folds[0].whether._replace(weights=np.mean(rankers, axis=0))
    return Learned(replace(folds[0], when=when, whether=whether), held_out, curve)


def _cuts(
    sets: Sequence[Labelled],
    parts: Array,
    exemplars: Mapping[int, Array],
    most_rows: int,
    clips: list[Clip],
) -> Iterator[tuple[int, Instance, Array]]:
    """Yield each instance with its part and its vectors, and list the `clips`."""
    first = 0
    for labelled in sets:
        by_clip = timed_labels_by_clip(labelled)
        for number, (vectors, tags) in enumerate(zip(labelled.clips, labelled.labels, strict=True)):
            timed_labels = by_clip.get(number, [])
            instances = list(cut(len(vectors), tags, timed_labels, most_rows))
            part, tiles = parts[len(clips)], sum(each.is_tile for each in instances)
            clips.append(Clip(part % tuning.FOLDS, tags, timed_labels, range(first, first + tiles)))
            first += len(instances)
            yield from ((part, each, vectors[each.start : each.end]) for each in instances)
    for label, vectors in exemplars.items():
        instance = exemplar_instance(squared_lengths(vectors), label, len(tags), most_rows)
        # In a further part, which is in no fold.
        yield tuning.PARTS, instance, vectors[instance.start : instance.end]


def _is_annotated(clips: list[Clip]) -> bool:
    """Return whether every tag has times. An annotator marks all events, so none is missing."""
    timed = [{each.label for each in clip.timed_labels if not each.reviewed} for clip in clips]
    return any(timed) and all(
        labels.issuperset(np.flatnonzero(clip.tags).tolist())
        for labels, clip in zip(timed, clips, strict=True)
    )


def _fit_when(
    clips: SpooledClips,
    rankers: list[Array],
    unheard: Sequence[Array],
    rules: Rules,
    rng: np.random.Generator,
) -> list[Array]:
    """Return each fold's weights for the rows in which the `rankers` find the classes."""

    def scores(weights: Array, vectors: Array) -> Array:
        return np.asarray(
            uniform_filter1d(rules.rivalled(apply(weights, vectors)), rules.brief_rows, axis=0)
        )

    calibration = _calibration(clips, rankers, scores)

    def chances(weights: Array, vectors: Array) -> Array:
        # It finds only the heart of a sound, and the rest must not count against the class.
        found = rules.chances(calibration.logits(scores(weights, vectors)))
        return np.asarray(maximum_filter1d(found, rules.brief_rows, axis=0))

    targets = [
        row_targets(clip, chances(rankers[clip.fold], vectors), calibration.tag_chance)
        for clip, vectors in clips
    ]
    ranker = np.mean(rankers, axis=0)
    return fit_when(
        clips, targets, [Unheard(vectors, chances(ranker, vectors)) for vectors in unheard], rng
    )


def _calibrated(
    clips: SpooledClips, rankers: list[Array], finders: list[Array], rules: Rules
) -> list[Heads]:
    """Return the heads of each fold."""

    def pooled(weights: Array, vectors: Array) -> Array:
        return rules.pooled(rules.rivalled(apply(weights, vectors)))

    def smoothed(weights: Array, vectors: Array) -> Array:
        return np.asarray(uniform_filter1d(apply(weights, vectors), rules.brief_rows, axis=0))

    of_whether = _calibration(clips, rankers, pooled)
    # Only one ρ can be true. Left free here, it would rise and make up for that with lower chances.
    slopes, offsets, tag_chance, _ = _calibration(clips, finders, smoothed, of_whether.tag_chance)
    logger.info("a class that is present is tagged with the chance %.2f", tag_chance)
    offsets, folds = cautious_offsets(slopes, offsets), []
    for ranker, finder in zip(rankers, finders, strict=True):
        weights = (slopes * finder).astype(np.float32)
        weights[-1] += offsets
        when = When(weights, np.full(len(slopes), rules.brief_rows), np.ones(len(slopes)))
        whether = Whether(ranker, of_whether.slope, of_whether.offset)
        folds.append(Heads(rules, when, whether, np.zeros_like(weights)))
    return folds


def cautious_offsets(slopes: Array, offsets: Array) -> Array:
    """Move each class's calibrated boundary up towards that of the regression itself.

    Where the known backgrounds never come near a class, calibration puts its boundary just above
    them, and a new background would cross it.
    """
    at_least_score = slopes * tuning.LEAST_ROW_SCORE + offsets
    return np.asarray(offsets - at_least_score.clip(0, tuning.MOST_CAUTION))


def _with_lasting(clips: SpooledClips, folds: list[Heads], hop_seconds: float) -> list[Heads]:
    """Give each class that lasts other weights for its events, and a wider average."""
    width = odd_rows(tuning.LASTING_SMOOTHING_SECONDS, hop_seconds)
    peaks = np.stack([folds[clip.fold].when.logits(vectors).max(axis=0) for clip, vectors in clips])
    if not (lasting := find_lasting(clips, peaks, width, hop_seconds)):
        return folds
    changed = []
    for fold, fit in zip(folds, lasting.fits, strict=True):
        weights = np.where(lasting.is_lasting, tuning.LASTING_SLOPE * fit, fold.when.weights)
        widths = np.where(lasting.is_lasting, width, fold.when.widths)
        changed.append(replace(fold, when=When(weights, widths, fold.when.ceilings)))
    return changed


def _calibration(
    clips: SpooledClips,
    fits: list[Array],
    scores: Callable[[Array, Array], Array],
    tag_chance: float | None = None,
) -> Calibration:
    """Calibrate the `scores` that each clip's vectors get from the weights of its own fold."""
    held_out = (scores(fits[clip.fold], vectors) for clip, vectors in clips)
    return calibrate(clips.peaks_of_tiles(held_out), clips.evidence, tag_chance)
