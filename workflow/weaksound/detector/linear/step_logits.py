"""From the vectors of a recording to the logit of each class at each step, by stored weights."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from weaksound.core.clips import Array
from weaksound.detector.linear import outline, tuning
from weaksound.detector.linear.logistic import apply

RULED_OUT = 30
"""In logits: what is silent, or was not heard by a listener."""

Weights = dict[str, Array]


def reach_of(weights: Weights) -> int:
    """Return the rows that a step depends on: one instance, and a few filters of `nearby` rows."""
    return int(weights["span"] + 4 * weights["nearby"])


class StepLogits(NamedTuple):
    """Three kinds of (rows, classes) logits."""

    present: Array
    """Their peak says whether a class is in the recording."""
    events: Array
    """They say when."""
    alone: Array
    """Their peaks say which class it is, if the recording holds just one."""


def step_logits(weights: Weights, vectors: Array) -> StepLogits:
    """Score a recording, or a piece of one."""
    vectors = vectors.astype(np.float32, copy=False)
    ruled_out = RULED_OUT * ~vectors.any(axis=1, keepdims=True)
    of_instances = instance_logits(weights, vectors) - ruled_out
    if "row_weights" not in weights:  # trained on mixtures, or of format version 2
        without_echoes = outline.without_echoes(of_instances, int(weights["nearby"]))
        return StepLogits(of_instances, without_echoes, of_instances)

    events = combined(weights, of_instances, row_scores(weights, vectors))
    # Instances compete, which ranks recordings better among dozens of like classes.
    below, above = tuning.CLIP_SCORE_BOUNDS
    present = of_instances.clip(events + below, events + above)
    if "is_lasting" in weights:
        smoothed = uniform_filter1d(vectors, int(weights["lasting_rows"]), axis=0)
        lasting = tuning.LASTING_SLOPE * apply(weights["lasting_weights"], smoothed)
        present, events = np.where(weights["is_lasting"], lasting, [present, events])
    present, events = np.where(ruled_out, of_instances, [present, events])
    return StepLogits(present, events, of_instances)


def instance_logits(weights: Weights, vectors: Array) -> Array:
    """Return the (rows, classes) calibrated logits of the classifier of instances."""
    instance_rows, nearby = int(weights["span"]), int(weights["nearby"])
    scores = vectors @ weights["weights"] + weights["bias"]
    scores -= weights["rivalry"] * outline.lead_of_rivals(scores, outline.rival_rows(nearby))
    steps = outline.step_scores(scores, instance_rows, nearby, int(weights.get("blurred", 1)))
    return np.asarray(weights["slope"] * steps + weights["offset"])


def row_scores(weights: Weights, vectors: Array) -> Array:
    """Return the (rows, classes) scores of the classifier of rows."""
    scores = apply(weights["row_weights"], vectors)
    return np.asarray(uniform_filter1d(scores, int(weights["smoothed_rows"]), axis=0))


def blend(weights: Weights, of_instances: Array, scores: Array) -> Array:
    """Return the weighted mean of the logits of instances, and those of the rows' `scores`."""
    of_rows, share = weights["row_slope"] * scores + weights["row_offset"], tuning.INSTANCE_SHARE
    return np.asarray(share * of_instances + (1 - share) * of_rows)


def combined(weights: Weights, of_instances: Array, scores: Array) -> Array:
    """Return the calibrated blend of both classifiers."""
    logits = weights["blend_slope"] * blend(weights, of_instances, scores) + weights["blend_offset"]
    # Where the known backgrounds never come near a class, calibration puts its boundary just above
    # them, and a new background would cross it. So it must also be past the row classifier's own.
    past_boundary = weights["row_slope"] * (scores - tuning.LEAST_ROW_SCORE)
    logits = np.minimum(logits, past_boundary)
    # Amid a likely sound, a class needs less evidence: it is partly masked, and background alone
    # is not what set it off. The classifier of instances would hold the other sound against it.
    likeliest = maximum_filter1d(logits.max(axis=1), int(weights["smoothed_rows"]))
    is_beside = likeliest[:, None] > tuning.MASKING_LOGIT
    of_rows = weights["row_slope"] * scores + weights["row_offset"]
    past_boundary = weights["row_slope"] * (scores - tuning.LEAST_COMPANION_SCORE)
    lifted = np.maximum(logits, np.minimum(of_rows + tuning.COMPANION_GAIN, past_boundary))
    # Only a class that this makes likely gains, or every sound would stir the weakest classes.
    is_likely = maximum_filter1d(lifted, int(weights["nearby"]), axis=0) > 0
    return np.asarray(np.where(is_beside & is_likely, lifted, logits))
