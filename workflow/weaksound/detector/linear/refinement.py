"""What the linear model learns on whole recordings, once it has a classifier of instances."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from weaksound.core.clips import Array
from weaksound.detector.linear import outline, tuning
from weaksound.detector.linear.calibration import calibrate
from weaksound.detector.linear.lasting import find_lasting
from weaksound.detector.linear.prototypes import odd_rows
from weaksound.detector.linear.row_classifier import fit_row_classifiers, row_targets
from weaksound.detector.linear.spooled_clips import SpooledClips
from weaksound.detector.linear.step_logits import (
    Weights,
    blend,
    combined,
    instance_logits,
    row_scores,
)


def refine(
    clips: SpooledClips, folds: list[Weights], hop_seconds: float, rng: np.random.Generator
) -> None:
    """Add a classifier of rows, and one of lasting classes, to the weights of each fold.

    Each clip is judged by the weights of its own fold, which have not learned from it.
    """
    of_instances, targets = [], []
    smoothed_rows = np.array(odd_rows(tuning.SMOOTHING_SECONDS, hop_seconds))
    for clip, vectors in clips:
        weights = folds[clip.fold]
        logits = instance_logits(weights, vectors)
        # With one label for each sound, or the next classifier would learn this one's echoes.
        chances = outline.chances(outline.without_echoes(logits, int(weights["nearby"])))
        # It finds only the heart of a sound, and the rest must not count against the class.
        chances = maximum_filter1d(chances, int(smoothed_rows), axis=0)
        targets.append(row_targets(clip, chances, float(weights["tag_chance"])))
        of_instances.append(logits.astype(np.float16))

    fits = fit_row_classifiers(clips, targets, rng)
    scores = [
        row_scores({"row_weights": fits[clip.fold], "smoothed_rows": smoothed_rows}, vectors)
        for clip, vectors in clips
    ]
    calibration = _calibrate_blend(clips, of_instances, scores)
    for weights, fit in zip(folds, fits, strict=True):
        weights.update(calibration, row_weights=fit, smoothed_rows=smoothed_rows)

    pairs = zip(of_instances, scores, strict=True)
    peaks = np.stack([combined(folds[0], *pair).max(axis=0) for pair in pairs])
    lasting_rows = odd_rows(tuning.LASTING_SMOOTHING_SECONDS, hop_seconds)
    if lasting := find_lasting(clips, peaks, lasting_rows, hop_seconds):
        for weights, fit in zip(folds, lasting.fits, strict=True):
            weights.update(lasting_weights=fit, is_lasting=lasting.is_lasting)
            weights["lasting_rows"] = np.array(lasting_rows)


def _calibrate_blend(
    clips: SpooledClips, of_instances: list[Array], scores: list[Array]
) -> Weights:
    """Calibrate the held-out scores of rows, and then their blend with the instances' logits."""
    of_rows = calibrate(clips.peaks_of_tiles(scores), clips.evidence)
    weights = {"row_slope": of_rows.slope, "row_offset": of_rows.offset}
    blends = (blend(weights, *pair) for pair in zip(of_instances, scores, strict=True))
    of_blend = calibrate(clips.peaks_of_tiles(blends), clips.evidence)
    return weights | {"blend_slope": of_blend.slope, "blend_offset": of_blend.offset}
