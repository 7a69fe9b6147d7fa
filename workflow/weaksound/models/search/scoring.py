"""What a search adds to the logits of the linear model, by stored weights."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from weaksound.clips import Array
from weaksound.models.linear.step_logits import RULED_OUT, StepLogits, Weights, step_logits


def class_count(weights: Weights) -> int:
    """Return how many classes a model has: those of its labels first, and then the searched."""
    return len(weights["search_bias"] if "search_bias" in weights else weights["bias"])


def all_logits(weights: Weights, vectors: Array) -> StepLogits:
    """Score a recording, or a piece of one.

    A searched class has the search's logit alone. A class of the labels has its own plus the
    search's, which is zero unless there are verdicts on it that the labels do not cover.
    """
    if "search_bias" not in weights:
        return step_logits(weights, vectors)
    vectors = vectors.astype(np.float32, copy=False)
    scores = uniform_filter1d(vectors @ weights["search_weights"], weights["search_rows"], axis=0)
    logits = np.stack([scores + weights["search_bias"]] * len(StepLogits._fields))
    labelled = len(weights.get("bias", ()))
    logits[:, ~vectors.any(axis=1), labelled:] = -RULED_OUT
    if labelled:
        logits[..., :labelled] += step_logits(weights, vectors)
    return StepLogits(*logits)
