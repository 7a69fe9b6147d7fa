"""How the detectors of model versions 1 to 3 score. Users keep such models: never change this."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d
from scipy.special import expit

from weaksound.core.clips import Array

Weights = dict[str, Array]

_RULED_OUT, _SUREST, _SOFTNESS = 30, 15, 2
_ECHO_LOSS_PER_LEAD, _MOST_ECHO_LOSS = 4, 5
_INSTANCE_SHARE, _BELOW_EVENTS, _ABOVE_EVENTS = 0.3, -3, 2.2
_LEAST_ROW_SCORE, _LEAST_COMPANION_SCORE = 0.15, -0.5
_MASKING_LOGIT, _COMPANION_GAIN, _LASTING_SLOPE = -1.5, 1, 3


def reach(weights: Weights) -> int:
    """Return the rows that a step depends on."""
    if "bias" in weights:
        return int(weights["span"] + 4 * weights["nearby"])
    return int(weights["search_rows"].max())


def steps(weights: Weights, vectors: Array) -> Array:
    """Return (rows, 3, classes): the chances of presence and of events, and logits of shares."""
    present, events, alone = _with_search(weights, vectors.astype(np.float32, copy=False))
    return np.stack([_chances(present), _chances(events), alone], axis=1)


def _with_search(weights: Weights, vectors: Array) -> Array:
    if "search_bias" not in weights:
        return _of_labels(weights, vectors)
    scores = (vectors @ weights["search_weights"] + weights["search_bias"]).astype(float)
    brief, wide = (uniform_filter1d(scores, int(rows), axis=0) for rows in weights["search_rows"])
    present = np.maximum((brief + wide) / 2, brief - weights["search_most_loss"])
    logits, tagged = np.stack([present, brief, present]), len(weights.get("bias", ()))
    logits[:, ~vectors.any(axis=1), tagged:] = -_RULED_OUT
    if tagged:
        lowest = minimum_filter1d(brief[:, :tagged], int(weights["nearby"]), axis=0)
        logits[..., :tagged] = brief[:, :tagged].clip(0) + np.minimum(lowest, 0)
        logits[..., :tagged] += _of_labels(weights, vectors)
    return logits


def _of_labels(weights: Weights, vectors: Array) -> Array:
    ruled_out = _RULED_OUT * ~vectors.any(axis=1, keepdims=True)
    of_instances = _of_instances(weights, vectors) - ruled_out
    if "row_weights" not in weights:  # trained on mixtures, or of version 2
        loss = _ECHO_LOSS_PER_LEAD * _lead_of_rivals(of_instances, int(weights["nearby"]))
        return np.stack(
            [of_instances, of_instances - np.minimum(loss, _MOST_ECHO_LOSS), of_instances]
        )

    scores = _apply(weights["row_weights"], vectors)
    scores = uniform_filter1d(scores, int(weights["smoothed_rows"]), axis=0)
    events = _combined(weights, of_instances, scores)
    present = of_instances.clip(events + _BELOW_EVENTS, events + _ABOVE_EVENTS)
    if "is_lasting" in weights:
        smoothed = uniform_filter1d(vectors, int(weights["lasting_rows"]), axis=0)
        lasting = _LASTING_SLOPE * _apply(weights["lasting_weights"], smoothed)
        present, events = np.where(weights["is_lasting"], lasting, [present, events])
    present, events = np.where(ruled_out, of_instances, [present, events])
    return np.stack([present, events, of_instances])


def _of_instances(weights: Weights, vectors: Array) -> Array:
    length, nearby = len(vectors), int(weights["nearby"])
    width = min(int(weights["span"]), length)
    scores = vectors @ weights["weights"] + weights["bias"]
    scores -= weights["rivalry"] * _lead_of_rivals(scores, 2 * nearby - 1)
    powers = np.exp(np.clip(scores.astype(np.float64) / _SOFTNESS, -300, 300))
    pooled = _SOFTNESS * np.log(sliding_window_view(powers, width, axis=0).mean(axis=2))

    filled = maximum_filter1d(np.pad(scores, ((nearby, nearby), (0, 0)), "edge"), nearby, axis=0)
    narrowed = nearby + 2 * int(weights.get("blurred", 1))
    outline = minimum_filter1d(filled, narrowed, axis=0)[nearby:-nearby]
    widened = maximum_filter1d(outline, 3, axis=0, mode="nearest")
    peaks = sliding_window_view(widened, width, axis=0).max(axis=2)
    instance_of_row = (np.arange(length) - width // 2).clip(0, length - width)
    raised = (pooled - peaks)[instance_of_row] + outline
    return np.asarray(weights["slope"] * raised + weights["offset"])


def _combined(weights: Weights, of_instances: Array, scores: Array) -> Array:
    of_rows = weights["row_slope"] * scores + weights["row_offset"]
    blend = _INSTANCE_SHARE * of_instances + (1 - _INSTANCE_SHARE) * of_rows
    logits = weights["blend_slope"] * blend + weights["blend_offset"]
    logits = np.minimum(logits, weights["row_slope"] * (scores - _LEAST_ROW_SCORE))
    likeliest = maximum_filter1d(logits.max(axis=1), int(weights["smoothed_rows"]))
    past_boundary = weights["row_slope"] * (scores - _LEAST_COMPANION_SCORE)
    lifted = np.maximum(logits, np.minimum(of_rows + _COMPANION_GAIN, past_boundary))
    is_likely = maximum_filter1d(lifted, int(weights["nearby"]), axis=0) > 0
    return np.asarray(np.where((likeliest[:, None] > _MASKING_LOGIT) & is_likely, lifted, logits))


def _apply(weights: Array, vectors: Array) -> Array:
    return np.asarray(vectors @ weights[:-1] + weights[-1])


def _lead_of_rivals(scores: Array, rows: int) -> Array:
    peaks = maximum_filter1d(scores, rows, axis=0, mode="nearest")
    return np.asarray(peaks.max(axis=1, keepdims=True) - peaks)


def _chances(logits: Array) -> Array:
    return np.asarray(expit(np.where(logits > 0, _SUREST * np.tanh(logits / _SUREST), logits)))
