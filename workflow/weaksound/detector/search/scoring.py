"""What a search adds to the logits of the linear model, by stored weights."""

import numpy as np
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from weaksound.core.clips import Array
from weaksound.detector.linear.step_logits import (
    RULED_OUT,
    StepLogits,
    Weights,
    reach_of,
    step_logits,
)


def class_count(weights: Weights) -> int:
    """Return how many classes a model has: those of its labels first, and then the searched."""
    return len(weights["search_bias"] if "search_bias" in weights else weights["bias"])


def full_reach(weights: Weights) -> int:
    """Return the rows that a step depends on. The search looks less far than the others."""
    return reach_of(weights) if "bias" in weights else int(weights["search_rows"].max())


def smoothed(scores: Array, rows: int) -> Array:
    """Return the mean of the scores around each row."""
    return np.asarray(uniform_filter1d(scores, int(rows), axis=0))


def all_logits(weights: Weights, vectors: Array) -> StepLogits:
    """Score a recording, or a piece of one.

    A searched class has the search's logit alone. A class of the labels has its own plus the
    search's, which is zero unless there are verdicts on it that the labels do not cover.
    """
    if "search_bias" not in weights:
        return step_logits(weights, vectors)
    vectors = vectors.astype(np.float32, copy=False)
    scores = (vectors @ weights["search_weights"] + weights["search_bias"]).astype(float)
    brief, wide = (smoothed(scores, rows) for rows in weights["search_rows"])
    # A call that comes again is surer than one alone, but an event still makes its class present.
    present = np.maximum((brief + wide) / 2, brief - weights["search_most_loss"])
    logits, labelled = np.stack(StepLogits(present, brief, present)), len(weights.get("bias", ()))
    logits[:, ~vectors.any(axis=1), labelled:] = -RULED_OUT
    if labelled:
        # Those scores outlast a sound by a row or two, so what lowers them must last as long.
        lowest = minimum_filter1d(brief[:, :labelled], int(weights["nearby"]), axis=0)
        logits[..., :labelled] = brief[:, :labelled].clip(0) + np.minimum(lowest, 0)
        logits[..., :labelled] += step_logits(weights, vectors)
    return StepLogits(*logits)
